package explain

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/policy"
)

// Every row is padded to a column's widest cell, so one wide cell would cost its width for each task.
const (
	mostSlotsShown = 16
	mostNameRunes  = 100
)

// namedFigure is a figure that the text has words for.
type namedFigure struct{ name, label, format, meaning string }

// WriteText writes the explanation for people: the job's figures, then a row for each task.
func (e Explanation) WriteText(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	e.writeFigures(table)
	fmt.Fprintln(table)
	e.writeTasks(table)
	if err := table.Flush(); err != nil {
		return fmt.Errorf("lay out explanation: %w", err)
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if _, err := io.WriteString(w, trimmed.String()); err != nil {
		return fmt.Errorf("write explanation: %w", err)
	}
	return nil
}

// roundings counts those that the policy reported.
func (e Explanation) roundings() int {
	for n := 0; ; n++ {
		if _, ok := e.Figures[fmt.Sprintf(policies.FigureRoundingTime, n+1)]; !ok {
			return n
		}
	}
}

func (e Explanation) writeFigures(w io.Writer) {
	const seconds = "%.3f s"
	var named []namedFigure
	for n := 1; n <= e.roundings(); n++ {
		figure := namedFigure{fmt.Sprintf(policies.FigureRoundingTime, n), fmt.Sprintf("Rounding %d", n), seconds, ""}
		if e.Figures[policies.FigureChosen] == float64(n) {
			figure.meaning = "chosen"
		}
		named = append(named, figure)
	}
	named = append(named,
		namedFigure{policies.FigureOmega, "Ω", seconds, "the best rounding"},
		namedFigure{policy.FigureEpsilon, "ε", seconds, "how far past the bound offloaded tasks may end"},
		namedFigure{policies.FigureBeta, "β", seconds, "bound + ε − Ω, the time for extra blocks"},
		namedFigure{policies.FigureTheta, "Θ", seconds, "the most time for extra blocks"},
		namedFigure{policies.FigureExtraBlocks, "Extra blocks", "%.0f", ""},
		namedFigure{policy.FigureRemote, "Remote time", seconds, "when the last offloaded task ends"},
	)

	fmt.Fprintf(w, "Bound\t%.3f s\tthe linear program's optimum; no schedule ends sooner\n", e.Bound)
	rest := maps.Clone(e.Figures)
	delete(rest, policies.FigureChosen)
	if bound, ok := rest[policy.FigureBound]; ok && fmt.Sprintf(seconds, bound) == fmt.Sprintf(seconds, e.Bound) {
		delete(rest, policy.FigureBound)
	}
	for _, f := range named {
		if value, ok := rest[f.name]; ok {
			fmt.Fprintf(w, "%s\t"+f.format+"\t%s\n", f.label, value, f.meaning)
			delete(rest, f.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		fmt.Fprintf(w, "%s\t%.6g\t\n", short(name), rest[name])
	}
	fmt.Fprintf(w, "Predicted\t%.3f s\tthe placements below, in the paper's model\n", e.Predicted)
}

func (e Explanation) writeTasks(w io.Writer) {
	roundings := e.roundings()
	waited := slices.ContainsFunc(e.Placements, func(p Placement) bool { return p.Placed > 0 })
	header := []string{"Task", "Block at", "Time", "Accesses"}
	if roundings > 0 {
		header = append(header, "P(dc)", "P(slot)")
	}
	for n := 1; n <= roundings; n++ {
		header = append(header, fmt.Sprintf("Rounding %d", n))
	}
	if waited {
		header = append(header, "Placed")
	}
	fmt.Fprintln(w, strings.Join(append(header, "Runs on", "Ends", "Keep", "Reason"), "\t"))

	for i, p := range e.Placements {
		task, rest := e.tasks[i], maps.Clone(p.Figures)
		row := []string{short(task.ID), short(task.At), fmt.Sprintf("%.2f s", task.Time), fmt.Sprintf("%.0f", task.Accesses)}
		if roundings > 0 {
			row = append(row, takeRoundingCells(rest, roundings)...)
		}
		if waited {
			row = append(row, fmt.Sprintf("%.2f s", p.Placed))
		}
		node, keep, reason := short(p.Node), "no", plain(p.Reason)
		if p.Slot != nil {
			node += fmt.Sprintf(" slot %d", *p.Slot)
		}
		if p.Keep {
			keep = "yes"
		}
		for _, name := range slices.Sorted(maps.Keys(rest)) {
			reason += fmt.Sprintf(" %s=%.6g", plain(name), rest[name])
		}
		fmt.Fprintln(w, strings.Join(append(row, node, fmt.Sprintf("%.2f s", p.End), keep, reason), "\t"))
	}
}

// takeRoundingCells returns a task's probabilities and its place in each
// rounding, and removes them from figures.
func takeRoundingCells(figures map[string]float64, roundings int) []string {
	cells := slices.Repeat([]string{"-"}, 2+roundings)
	if chance, ok := figures[policies.FigureOffloadChance]; ok {
		cells[0] = fmt.Sprintf("%.3f", chance)
	}
	delete(figures, policies.FigureOffloadChance)
	delete(figures, policies.FigureExtra) // The reason says so.

	chances := map[int]float64{}
	for name, chance := range figures {
		var slot int
		if _, err := fmt.Sscanf(name, policies.FigureSlotChance, &slot); err == nil {
			chances[slot] = chance
			delete(figures, name)
		}
	}
	var shown []string
	for _, slot := range slices.Sorted(maps.Keys(chances)) {
		if chances[slot] >= 0.0005 {
			shown = append(shown, fmt.Sprintf("%d:%.3f", slot, chances[slot]))
		}
	}
	if more := len(shown) - mostSlotsShown; more > 0 {
		shown = append(shown[:mostSlotsShown], fmt.Sprintf("and %d more", more))
	}
	if len(shown) > 0 {
		cells[1] = strings.Join(shown, " ")
	}

	for n := 1; n <= roundings; n++ {
		name := fmt.Sprintf(policies.FigureRoundingSlot, n)
		if slot, ok := figures[name]; ok && slot < 0 {
			cells[1+n] = datacenterName
		} else if ok {
			cells[1+n] = fmt.Sprintf("slot %.0f", slot)
		}
		delete(figures, name)
	}
	return cells
}

// short is a name as a table's cell.
func short(name string) string {
	if cut := fmt.Sprintf("%.*s", mostNameRunes, name); cut != name {
		name = cut + "…"
	}
	return plain(name)
}

// plain quotes text that would break the table or steer the terminal.
func plain(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}
