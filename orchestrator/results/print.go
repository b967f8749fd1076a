package results

import (
	"fmt"
	"io"
	"slices"
	"strings"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"gonum.org/v1/gonum/stat"
)

// contender is the policy whose gains the paper states.
const contender = "rundata"

// Print writes the comparison of the policies, beside the paper's figures where there are any.
func Print(w io.Writer, s Summary) error {
	if len(s.Runs) == 0 {
		return nil
	}
	g := newGrid(s.Runs)
	published := slices.ContainsFunc(s.Runs, func(r Run) bool { return r.PublishedJCT > 0 })
	aside := ""
	if published {
		aside = " (the paper's in brackets)"
	}

	var out strings.Builder
	g.print(&out, "Mean job time in seconds"+aside, g.policies, g.jobTime)
	if others := slices.DeleteFunc(slices.Clone(g.policies), func(p string) bool { return p == contender }); len(others) > 0 && len(others) < len(g.policies) {
		g.print(&out, "Job time that "+contender+" saves"+aside, others, g.gain)
	}
	g.print(&out, "Megabytes over the WAN, and blocks moved", g.policies, g.traffic)
	for _, note := range notes(s, g) {
		fmt.Fprintln(&out, note)
	}
	if published {
		fmt.Fprintln(&out, "These scenarios were partly fitted to the paper's table, and the testbed is not the paper's: see docs/differences.md.")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// grid holds runs by scenario and policy, both in the order that they ran.
type grid struct {
	scenarios, policies []string
	cells               map[[2]string][]Run
}

func newGrid(runs []Run) grid {
	g := grid{cells: map[[2]string][]Run{}}
	for _, run := range runs {
		if !slices.Contains(g.scenarios, run.Scenario) {
			g.scenarios = append(g.scenarios, run.Scenario)
		}
		if !slices.Contains(g.policies, run.Policy) {
			g.policies = append(g.policies, run.Policy)
		}
		key := [2]string{run.Scenario, run.Policy}
		g.cells[key] = append(g.cells[key], run)
	}
	return g
}

func (g grid) runs(scenario, policy string) []Run { return g.cells[[2]string{scenario, policy}] }

func (g grid) print(w io.Writer, title string, policies []string, cell func(scenario, policy string) string) {
	header := pretty.Row{"scenario"}
	for _, policy := range policies {
		header = append(header, policy)
	}
	var rows []pretty.Row
	for _, scenario := range g.scenarios {
		row := pretty.Row{scenario}
		for _, policy := range policies {
			if len(g.runs(scenario, policy)) == 0 {
				row = append(row, "")
			} else {
				row = append(row, cell(scenario, policy))
			}
		}
		rows = append(rows, row)
	}
	fmt.Fprintf(w, "%s\n%s\n\n", title, Table(header, rows))
}

// Table draws a table for a terminal, with every column but the first to the right.
func Table(header pretty.Row, rows []pretty.Row) string {
	t := pretty.NewWriter()
	t.SetStyle(pretty.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(header)
	t.AppendRows(rows)
	var columns []pretty.ColumnConfig
	for number := 2; number <= len(header); number++ {
		columns = append(columns, pretty.ColumnConfig{Number: number, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	return t.Render()
}

func mean(runs []Run, of func(Run) float64) float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = of(run)
	}
	return stat.Mean(values, nil)
}

func meanJCT(r Run) float64 { return r.MeanJCT }

func unfaithful(r Run) bool { return r.Checks != nil && !r.Faithful }

func (g grid) jobTime(scenario, policy string) string {
	runs := g.runs(scenario, policy)
	cell := fmt.Sprintf("%.1f", mean(runs, meanJCT))
	if slices.ContainsFunc(runs, unfaithful) {
		cell += "*"
	}
	if paper := runs[0].PublishedJCT; paper > 0 {
		cell += fmt.Sprintf(" (%g)", paper)
	}
	return cell
}

func (g grid) gain(scenario, policy string) string {
	ours, theirs := g.runs(scenario, contender), g.runs(scenario, policy)
	if len(ours) != len(theirs) { // a trial failed, and the rest would compare unlike seeds
		return ""
	}
	cell := fmt.Sprintf("%.0f%%", 100*(1-mean(ours, meanJCT)/mean(theirs, meanJCT)))
	if ours[0].PublishedJCT > 0 && theirs[0].PublishedJCT > 0 {
		cell += fmt.Sprintf(" (%.0f%%)", 100*(1-ours[0].PublishedJCT/theirs[0].PublishedJCT))
	}
	return cell
}

func (g grid) traffic(scenario, policy string) string {
	runs := g.runs(scenario, policy)
	return fmt.Sprintf("%.0f, %.0f",
		mean(runs, func(r Run) float64 { return float64(r.WANBytes) / 1e6 }),
		mean(runs, func(r Run) float64 { return float64(r.BlocksMoved) }))
}

// notes says what a reader should know before quoting the tables.
func notes(s Summary, g grid) []string {
	var lines []string
	for _, policy := range g.policies {
		var total EpsilonBound
		for _, run := range s.Runs {
			if bound := run.EpsilonBound; bound != nil && run.Policy == policy {
				total = EpsilonBound{total.Jobs + bound.Jobs, total.BrokenPredicted + bound.BrokenPredicted, total.BrokenMeasured + bound.BrokenMeasured}
			}
		}
		if total.Jobs > 0 {
			lines = append(lines, fmt.Sprintf("%s broke its ε bound in %d of %d jobs, and predicted %d.", policy, total.BrokenMeasured, total.Jobs, total.BrokenPredicted))
		}
	}
	sound := s.Backend == Testbed
	for _, run := range s.Runs {
		if unfaithful(run) {
			sound = false
			lines = append(lines, fmt.Sprintf("* Unfaithful (%v): %s.", run.Trial, run.Verdict))
		}
		if fault := run.Fault(); fault != nil {
			sound = false
			lines = append(lines, fmt.Sprintf("Wrong (%v): %v.", run.Trial, fault))
		}
	}
	if sound {
		lines = append(lines, "Every run was faithful, every job's counts were verified, and no block was lost.")
	}
	return lines
}
