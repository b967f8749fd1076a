package report

import (
	"fmt"
	"slices"

	"rundata/orchestrator/results"
)

func comparisonSection(g grid) section {
	s := section{ID: "comparison", Title: "Policies"}
	var unswept []*cell
	var sweeps []view
	for _, cells := range partition(g.cells(), func(c *cell) string { return c.Scenario + "\n" + settingKeys(c.Setting) }) {
		if views := g.sweepViews(cells); views != nil {
			sweeps = append(sweeps, views...)
		} else {
			unswept = append(unswept, cells...)
		}
	}
	if len(unswept) > 0 {
		var names []string
		for _, c := range unswept {
			names = append(names, c.Point())
		}
		x, positions := categoryAxis("", names)
		s.Views = append(s.Views, g.compare(unswept, bars, x, positions))
		if len(sweeps) > 0 {
			s.Views[0].Label = "Scenarios without a sweep"
		}
	}
	s.Views = append(s.Views, sweeps[:min(len(sweeps), maxJobPoints)]...)
	if len(sweeps) > maxJobPoints {
		s.Notes = append(s.Notes, fmt.Sprintf("%d of the %s are drawn here; summary.json has them all.", maxJobPoints, counted(len(sweeps), "sweep")))
	}
	return s
}

// partition groups items by a key, in the order that the keys first appear.
func partition[T any](items []T, key func(T) string) [][]T {
	var parts [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], parts = len(parts), append(parts, nil)
		}
		parts[index[k]] = append(parts[index[k]], item)
	}
	return parts
}

// compare draws cells, each at its position on x.
func (g grid) compare(cells []*cell, shape kind, x axis, positions []number) view {
	position := map[*cell]number{}
	mostBytes := 0.0
	for i, c := range cells {
		position[c], mostBytes = positions[i], max(mostBytes, c.WANBytes.Mean)
	}
	unit, bytes := byteUnit(mostBytes)
	byPolicy := partition(slices.SortedStableFunc(slices.Values(cells), g.order), func(c *cell) string { return c.folder.prefixed(c.Policy) })
	caption := "One seed, so there are no intervals."
	if slices.ContainsFunc(cells, func(c *cell) bool { return len(c.Runs) > 1 }) {
		caption = "Means over the seeds, with 95% intervals."
	}
	draw := func(title, y string, of func(*cell) point) figure {
		f := figure{Title: title, Caption: caption, Kind: shape, X: x, Y: axis{Name: y}}
		for _, own := range byPolicy {
			s := g.series(own[0])
			for _, c := range own {
				p := of(c)
				p.X, p.Unfaithful = position[c], c.unfaithful()
				s.Points = append(s.Points, p)
			}
			f.Series = append(f.Series, s)
		}
		f.Series = leftToRight(f.Series)
		return f
	}
	jobTime := draw("Mean job time", "Mean job time (s)", func(c *cell) point {
		p := estimated(c.MeanJCT, 1)
		p.Paper = number(c.paper())
		return p
	})
	jobTime.Wide = true
	if slices.ContainsFunc(cells, func(c *cell) bool { return c.paper() > 0 }) {
		jobTime.Caption += " Diamonds are the published figures that the scenarios state. " +
			"The stock scenarios were partly fitted to the paper's table, so agreement with it is no blind prediction."
	}
	return view{
		Figures: []figure{
			jobTime,
			draw("Data over the WAN", "Block data sent ("+unit+")", func(c *cell) point { return estimated(c.WANBytes, bytes) }),
			draw("Blocks moved to the master", "Blocks", func(c *cell) point { return estimated(c.BlocksMoved, 1) }),
		},
		Tables: slices.DeleteFunc([]table{g.changeTable(cells), g.resultTable(cells, unit, bytes)}, func(t table) bool { return len(t.Rows) == 0 }),
	}
}

func estimated(e results.Estimate, unit float64) point {
	p := point{Y: number(e.Mean / unit)}
	if e.Seeds > 1 {
		p.Interval = []number{number((e.Mean - e.CI95) / unit), number((e.Mean + e.CI95) / unit)}
	}
	return p
}

func plusMinus(e results.Estimate, format func(float64) string) string {
	if e.Seeds < 2 {
		return format(e.Mean)
	}
	return format(e.Mean) + " ± " + format(e.CI95)
}

// withInterval gives a mean and its margin the same decimals.
func withInterval(e results.Estimate) string {
	return plusMinus(e, func(x float64) string { return fixed(x, decimals(e.Mean)) })
}

func (g grid) resultTable(cells []*cell, unit string, bytes float64) table {
	ours := contender
	if !slices.Contains(g.policies, contender) {
		ours = g.policies[len(g.policies)-1]
	}
	t := table{
		Title: "Results", Names: 3,
		Header: []string{
			"Scenario", "Policy", "Results", "Seeds", "Mean job time (s)", "In the paper (s)", ours + " saves", "In the paper",
			"p95 job time (s)", "WAN (" + unit + ")", "Blocks moved", "Edge slots busy",
		},
	}
	for _, c := range cells {
		var paper, saves, paperSaves, busy string
		if c.paper() > 0 {
			paper = fmt.Sprint(c.paper())
		}
		if other := g.find(c, ours, c.folder.index); other != nil && other != c {
			if gain, paired := results.PairedGain(other.Group, c.Group); paired {
				saves = plusMinus(gain, percent) + markIf(c.unfaithful() || other.unfaithful())
			}
			if c.paper() > 0 && other.paper() > 0 {
				paperSaves = percent(1 - other.paper()/c.paper())
			}
		}
		if c.folder.Backend == results.Sim {
			busy = percent(c.Utilisation.Mean)
		}
		t.add(c.Point(), c.Policy, c.folder.label, fmt.Sprint(len(c.Runs)), withInterval(c.MeanJCT)+markIf(c.unfaithful()), paper, saves, paperSaves,
			amount(c.P95JCT.Mean), amount(c.WANBytes.Mean/bytes), english.Sprintf("%.0f", c.BlocksMoved.Mean), busy)
	}
	if slices.ContainsFunc(cells, func(c *cell) bool { return len(c.Runs) > 1 }) {
		t.Caption = "Means over the seeds, ± their 95% intervals. Savings are paired by seed."
	}
	t.Caption += unfaithfulNote(cells)
	return t.trimmed()
}

// changeTable compares each later folder with the first.
func (g grid) changeTable(cells []*cell) table {
	t := table{
		Title: "Change from A", Names: 3,
		Header:  []string{"Scenario", "Policy", "Results", "Seeds in both", "A (s)", "Now (s)", "Mean job time", "WAN bytes"},
		Caption: "Over the seeds that both folders have, paired by seed. A rise means slower, or more bytes; ± is the 95% interval." + unfaithfulNote(cells),
	}
	for _, c := range cells {
		first := g.find(c, c.Policy, 0)
		if first == nil || first == c {
			continue
		}
		gain, paired := results.PairedGain(c.Group, first.Group)
		if !paired {
			t.add(c.Point(), c.Policy, c.folder.label, "0", "", "", "", "")
			continue
		}
		mean := func(a, b *cell, of func(results.Run) float64) float64 {
			e, _ := results.Paired(a.Group, b.Group, func(run, _ results.Run) float64 { return of(run) })
			return e.Mean
		}
		jobTime, bytes := func(r results.Run) float64 { return r.MeanJCT }, func(r results.Run) float64 { return float64(r.WANBytes) }
		traffic := "none in A"
		if before := mean(first, c, bytes); before > 0 {
			traffic = signed(mean(c, first, bytes)/before - 1)
		}
		change := signed(-gain.Mean)
		if gain.Seeds > 1 {
			change += " ± " + percent(gain.CI95)
		}
		t.add(c.Point(), c.Policy, c.folder.label, fmt.Sprint(gain.Seeds), amount(mean(first, c, jobTime)), amount(mean(c, first, jobTime)),
			change+markIf(c.unfaithful() || first.unfaithful()), traffic)
	}
	return t
}
