package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rundata/orchestrator/results"
	"rundata/orchestrator/studies/simstudy"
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
	write func(context.Context, *lab, *simstudy.Page) error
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
func compare(s setting, share float64) func(context.Context, *lab, *simstudy.Page) error {
	return func(ctx context.Context, l *lab, p *simstudy.Page) error {
		all, err := l.run(ctx, s, rivals...)
		if err != nil {
			return err
		}
		p.Header("Cell", "Bound", simstudy.Code(ours), simstudy.Code("rundata"), "Best other", "p95 ×", "WAN ×")
		for _, c := range all {
			p.Row(c.name, results.Seconds(c.of[ours][bound]), c.seconds(ours), c.seconds(runData...), c.fastestRival(),
				times(against(p95, runData...)(c)), times(againstFastest(wan, runData...)(c)))
		}
		p.Target("Mean job time over rundata's, geometric mean", all.geometricMean(against(mean, runData...)), share)
		p.Target("Mean job time over the best other's, worst cell", all.worst(against(mean, rivals...)), 1.02)
		p.Target("p95 over rundata's, worst cell", all.worst(against(p95, runData...)), 1)
		p.Note("Mean job time over the best other's, geometric mean", all.geometricMean(against(mean, rivals...)))
		p.Note("Mean job time over the bound, geometric mean", all.geometricMean(overBound))
		p.Note("WAN bytes over rundata's, geometric mean", all.geometricMean(againstFastest(wan, runData...)))
		p.Note("First ten jobs over rundata's, geometric mean", all.geometricMean(against(first, runData...)))
		p.Note("First ten jobs over the best other's, worst cell", all.worst(against(first, rivals...)))
		p.Note("Longest job over rundata's, worst cell", all.worst(against(longest, runData...)))
		return nil
	}
}

func badEstimates(ctx context.Context, l *lab, p *simstudy.Page) error {
	s := grid.with("workload.estimate_error=50%")
	s.seeds = 1
	all, err := l.run(ctx, s, strong...)
	if err != nil {
		return err
	}
	p.Note("Mean job time over rundata's, geometric mean", all.geometricMean(against(mean, runData...)))
	p.Target("Mean job time over the best other's, worst cell", all.worst(against(mean, strong...)), 1)
	return nil
}

func noReuse(ctx context.Context, l *lab, p *simstudy.Page) error {
	const spender = "headroom:thrift=off"
	mixes := setting{scenarios: grid.scenarios[:2], seeds: 1}
	p.Header("No set is read twice", "WAN ×, worst cell", "WAN ×", "Job time ×",
		"WAN ×, `thrift=off`", "Job time ×, `thrift=off`")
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
				overLocalOpt := func(c cell) float64 { return c.of[policy][f] / c.of["localopt"][f] }
				values = append(values, times(all.geometricMean(overLocalOpt)))
			}
		}
		p.Row(values...)
		worst = max(worst, all.worst(against(wan, "localopt")))
	}
	p.Target("WAN bytes over localopt's, worst cell", worst, 1.1)
	return nil
}

// ideas switches off one idea at a time.
func ideas(ctx context.Context, l *lab, p *simstudy.Page) error {
	var without []string
	for _, idea := range []string{"hold", "order", "datacenter", "selective", "extra", "margin", "backlog", "thrift"} {
		without = append(without, ours+":"+idea+"=off")
	}
	highLoad := grid.with("jobs.utilisation=80%")
	highLoad.seeds = 1
	facebook := setting{scenarios: []string{"facebook"}, seeds: 1}
	var columns []cells
	for _, s := range []setting{
		highLoad, facebook.with("workload.times=fixed"), facebook.with("topology.master.link=100MB/s"), paper,
	} {
		all, err := l.run(ctx, s, without...)
		if err != nil {
			return err
		}
		columns = append(columns, all)
	}
	p.Header("Without", "Grid at 80%", "Equal tasks", "Narrow datacenter", "`paper-*`")
	for _, policy := range without {
		values := []string{simstudy.Code(strings.TrimPrefix(policy, ours+":"))}
		for _, all := range columns {
			effect := func(f figure) string { return change(1 / all.geometricMean(against(f, policy))) }
			values = append(values, effect(mean)+" ("+effect(wan)+")")
		}
		p.Row(values...)
	}
	return nil
}

// losses shows the settings that were found to suit another policy better.
func losses(ctx context.Context, l *lab, p *simstudy.Page) error {
	one := func(scenario string, set ...string) setting {
		return setting{scenarios: []string{scenario}, set: set, seeds: paper.seeds}
	}
	p.Header("Scenario", "With `--set`", simstudy.Code(ours), "Best other", simstudy.Code("rundata"))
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
			set = simstudy.Code(strings.Join(s.set, " "))
		}
		p.Row(simstudy.Code(c.name), set, c.seconds(ours), c.fastestRival(), c.seconds(runData...))
	}
	return nil
}

// seconds gives the least mean job time among the policies.
func (c cell) seconds(policies ...string) string {
	return results.Seconds(c.of[c.best(mean, policies)][mean])
}

func (c cell) fastestRival() string {
	return c.seconds(rivals...) + " " + simstudy.Code(c.best(mean, rivals))
}

func times(ratio float64) string  { return fmt.Sprintf("%.2f", ratio) }
func change(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
