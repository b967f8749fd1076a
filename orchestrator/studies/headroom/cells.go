package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/studies/simstudy"
)

// lab knows where the grid and the trace are.
type lab struct{ grid, trace string }

// setting is some scenarios, each a stock name or a file of the grid.
type setting struct {
	scenarios, set []string
	// seeds is 0 for as many as each scenario has.
	seeds int
}

func (s setting) with(set ...string) setting {
	s.set = slices.Concat(s.set, set)
	return s
}

// cell is one point of one scenario, with each policy's mean over the seeds.
type cell struct {
	name string
	of   map[string]outcome
}

type cells []cell

func (l *lab) trials(s setting, policies []string) ([]experiment.Trial, error) {
	var requests []experiment.Request
	for _, scenario := range s.scenarios {
		set := s.set
		if scenario == swim {
			if l.trace == "" {
				continue
			}
			set = s.with("jobs.trace.file=" + l.trace).set
		}
		if filepath.Ext(scenario) != "" {
			scenario = filepath.Join(l.grid, scenario)
		}
		requests = append(requests, experiment.Request{Scenarios: []string{scenario}, Overrides: set, Policies: policies})
	}
	return simstudy.Trials(s.seeds, requests...)
}

// run simulates headroom and the other policies.
func (l *lab) run(ctx context.Context, s setting, others ...string) (all cells, _ error) {
	trials, err := l.trials(s, append([]string{ours}, others...))
	if err != nil {
		return nil, err
	}
	outcomes, err := simstudy.Simulate(ctx, trials, measure)
	if err != nil {
		return nil, err
	}
	seeds := map[[2]string]float64{}
	for _, t := range trials {
		seeds[[2]string{cellName(t), t.Policy.Text}]++
	}
	for i, t := range trials {
		if name := cellName(t); len(all) == 0 || all[len(all)-1].name != name {
			all = append(all, cell{name, map[string]outcome{}})
		}
		of := all[len(all)-1].of
		total := of[t.Policy.Text]
		for f, value := range outcomes[i] {
			total[f] += value / seeds[[2]string{cellName(t), t.Policy.Text}]
		}
		of[t.Policy.Text] = total
	}
	return all, nil
}

func cellName(t experiment.Trial) string {
	words := []string{strings.TrimPrefix(t.Scenario.Name, "grid-")}
	for _, setting := range t.Scenario.Setting {
		words = append(words, setting.Value)
	}
	return strings.Join(words, ", ")
}

// best returns the policy with the least figure, and the first of equals.
func (c cell) best(f figure, policies []string) string {
	return slices.MinFunc(policies, func(a, b string) int { return cmp.Compare(c.of[a][f], c.of[b][f]) })
}

// ratio is a number for each cell.
type ratio func(cell) float64

// against is headroom's figure over the least of the others'.
func against(f figure, others ...string) ratio {
	return func(c cell) float64 { return c.of[ours][f] / c.of[c.best(f, others)][f] }
}

// againstFastest is headroom's figure over that of the other with the least mean job time.
func againstFastest(f figure, others ...string) ratio {
	return func(c cell) float64 { return against(f, c.best(mean, others))(c) }
}

func overBound(c cell) float64 { return c.of[ours][mean] / c.of[ours][bound] }

func (all cells) each(r ratio) (values []float64) {
	for _, c := range all {
		values = append(values, r(c))
	}
	return values
}

func (all cells) geometricMean(r ratio) float64 { return stat.GeometricMean(all.each(r), nil) }
func (all cells) worst(r ratio) float64         { return slices.Max(all.each(r)) }
