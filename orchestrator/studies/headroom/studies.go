package main

import (
	"context"
	"slices"
	"strings"
)

const (
	ours = "headroom"
	swim = "swim.yaml"
)

// None of these uses the tuning seeds, 11 to 19.
var (
	grid  = setting{scenarios: []string{"facebook.yaml", "google.yaml", swim}}
	stock = setting{scenarios: []string{"facebook", "google"}, seeds: 2}
	paper = setting{scenarios: []string{"paper-high", "paper-middle", "paper-low"}, seeds: 5}
)

var (
	// runData is the two readings of σ, of which each cell takes the better.
	runData = []string{"rundata", "rundata:sigma=idle"}
	// strong holds every policy that is the best of the others in some table.
	strong = slices.Concat(runData, []string{"rundata:ties=own", "localopt+", "aggregation+", "flutter+"})
	rivals = slices.Concat(strong, []string{
		"locality", "aggregation", "delay", "delay+", "flutter", "frequency", "frequency+", "localopt",
	})
)

var studies = []struct {
	name  string
	write func(context.Context, *lab, *page) error
}{
	{"grid", compare(grid, 0.75)},
	{"stock", compare(stock, 0.75)},
	{"paper", compare(paper, 0.8)},
	{"estimates", badEstimates},
	{"no-reuse", noReuse},
	{"ideas", ideas},
	{"losses", losses},
}

// compare holds headroom to a share of runData's mean job time, and to every other policy.
func compare(s setting, share float64) func(context.Context, *lab, *page) error {
	return func(ctx context.Context, l *lab, p *page) error {
		all, err := l.run(ctx, s, rivals...)
		if err != nil {
			return err
		}
		p.header("Cell", "Bound", code(ours), code("rundata"), "Best other", "p95 ×", "WAN ×")
		for _, c := range all {
			other := c.best(mean, rivals)
			p.row(c.name, seconds(c.of[ours][bound]), seconds(c.of[ours][mean]), seconds(c.of[c.best(mean, runData)][mean]),
				seconds(c.of[other][mean])+" "+code(other), times(against(p95, runData...)(c)), times(againstFastest(wan, runData...)(c)))
		}
		p.target("Mean job time over rundata's, geometric mean", all.geometricMean(against(mean, runData...)), share)
		p.target("Mean job time over the best other's, worst cell", all.worst(against(mean, rivals...)), 1.02)
		p.target("p95 over rundata's, worst cell", all.worst(against(p95, runData...)), 1)
		p.note("Mean job time over the best other's, geometric mean", all.geometricMean(against(mean, rivals...)))
		p.note("Mean job time over the bound, geometric mean", all.geometricMean(overBound))
		p.note("WAN bytes over rundata's, geometric mean", all.geometricMean(againstFastest(wan, runData...)))
		p.note("First ten jobs over rundata's, geometric mean", all.geometricMean(against(first, runData...)))
		p.note("First ten jobs over the best other's, worst cell", all.worst(against(first, rivals...)))
		p.note("Longest job over rundata's, worst cell", all.worst(against(longest, runData...)))
		return nil
	}
}

func badEstimates(ctx context.Context, l *lab, p *page) error {
	s := grid.with("workload.estimate_error=50%")
	s.seeds = 1
	all, err := l.run(ctx, s, strong...)
	if err != nil {
		return err
	}
	p.note("Mean job time over rundata's, geometric mean", all.geometricMean(against(mean, runData...)))
	p.target("Mean job time over the best other's, worst cell", all.worst(against(mean, strong...)), 1)
	return nil
}

func noReuse(ctx context.Context, l *lab, p *page) error {
	const spender = "headroom:thrift=off"
	mixes := setting{scenarios: grid.scenarios[:2], seeds: 1}
	p.header("No set is read twice", "WAN ×, worst cell", "WAN ×", "Job time ×", "WAN ×, `thrift=off`", "Job time ×, `thrift=off`")
	worst := 0.0
	for _, row := range []struct {
		name string
		setting
	}{
		{"The grid's two mixes", mixes.with("jobs.reuse=none")},
		{"`facebook`, `google`", stock.with("jobs.reuse=none")},
		{"`paper-*`, ten sets", paper.with("data.sets=10")},
	} {
		all, err := l.run(ctx, row.setting, "localopt", spender)
		if err != nil {
			return err
		}
		values := []string{row.name, times(all.worst(against(wan, "localopt")))}
		for _, policy := range []string{ours, spender} {
			for _, f := range []figure{wan, mean} {
				values = append(values, times(all.geometricMean(func(c cell) float64 { return c.of[policy][f] / c.of["localopt"][f] })))
			}
		}
		p.row(values...)
		worst = max(worst, all.worst(against(wan, "localopt")))
	}
	p.target("WAN bytes over localopt's, worst cell", worst, 1.1)
	return nil
}

// ideas switches off one idea at a time.
func ideas(ctx context.Context, l *lab, p *page) error {
	var without []string
	for _, idea := range []string{"hold", "order", "datacenter", "selective", "extra", "margin", "backlog", "thrift"} {
		without = append(without, ours+":"+idea+"=off")
	}
	highLoad := grid.with("jobs.utilisation=80%")
	highLoad.seeds = 1
	facebook := setting{scenarios: []string{"facebook"}, seeds: 1}
	var columns []cells
	for _, s := range []setting{highLoad, facebook.with("workload.times=fixed"), facebook.with("topology.master.link=100MB/s"), paper} {
		all, err := l.run(ctx, s, without...)
		if err != nil {
			return err
		}
		columns = append(columns, all)
	}
	p.header("Without", "Grid at 80%", "Equal tasks", "Narrow datacenter", "`paper-*`")
	for _, policy := range without {
		values := []string{code(strings.TrimPrefix(policy, ours+":"))}
		for _, all := range columns {
			effect := func(f figure) string { return change(1 / all.geometricMean(against(f, policy))) }
			values = append(values, effect(mean)+" ("+effect(wan)+")")
		}
		p.row(values...)
	}
	return nil
}

// losses shows the settings that were found to suit another policy better.
func losses(ctx context.Context, l *lab, p *page) error {
	one := func(scenario string, set ...string) setting {
		return setting{scenarios: []string{scenario}, set: set, seeds: paper.seeds}
	}
	p.header("Scenario", "With `--set`", code(ours), "Best other", code("rundata"))
	for _, s := range []setting{
		one("paper-middle", "jobs.arrival=fixed", "jobs.gap=10s"),
		one("paper-high", "model=paper"),
		one("paper-high", "data.sets=10"),
		one("smoke"),
	} {
		all, err := l.run(ctx, s, rivals...)
		if err != nil {
			return err
		}
		c, set := all[0], ""
		if len(s.set) > 0 {
			set = code(strings.Join(s.set, " "))
		}
		other := c.best(mean, rivals)
		p.row(code(c.name), set, seconds(c.of[ours][mean]), seconds(c.of[other][mean])+" "+code(other), seconds(c.of[c.best(mean, runData)][mean]))
	}
	return nil
}
