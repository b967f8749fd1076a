// Command sensitivity prints the table of docs/differences.md: the paper's
// Table 2 in the simulator, with one assumption or option changed at a time.
// studies.go lists the changes.
package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/orchestrator/studies/simstudy"
)

func main() { simstudy.Main(write) }

// write prints the table as Markdown.
func write(ctx context.Context, w io.Writer, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unknown argument %q: this study takes none", args[0])
	}
	var p simstudy.Page
	p.Header(slices.Concat([]string{"Reading"}, policies, []string{"Widest ±"})...)
	for _, r := range readings {
		if err := r.write(ctx, seeds, &p); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (r reading) trials(seeds int) ([]experiment.Trial, error) {
	request := experiment.Request{Scenarios: scenarios, Overrides: r.set}
	if r.option == "" {
		request.Policies = policies
	}
	for _, policy := range r.of {
		request.Policies = append(request.Policies, policy+":"+r.option)
	}
	trials, err := simstudy.Trials(seeds, request)
	if err != nil || r.node == nil {
		return trials, err
	}
	for i := range trials {
		topology := &trials[i].Scenario.Topology
		topology.Nodes = slices.Clone(topology.Nodes)
		for index := range topology.Nodes {
			r.node(index, &topology.Nodes[index])
		}
	}
	return trials, nil
}

// write adds the reading's row to the table.
func (r reading) write(ctx context.Context, seeds int, p *simstudy.Page) error {
	trials, err := r.trials(seeds)
	if err != nil {
		return err
	}
	runs, err := simstudy.Simulate(ctx, trials, func(record results.Record) (results.Run, error) {
		return results.Summarise(record), nil
	})
	if err != nil {
		return err
	}

	means := map[string][]string{}
	widest := 0.0
	for _, group := range results.Groups(runs) {
		policy, _, _ := strings.Cut(group.Policy, ":")
		means[policy] = append(means[policy], fmt.Sprintf("%.1f", group.MeanJCT.Mean))
		widest = max(widest, group.MeanJCT.CI95)
	}
	cells := []string{r.name}
	for _, policy := range policies {
		cells = append(cells, strings.Join(means[policy], " / "))
	}
	p.Row(append(cells, fmt.Sprintf("%.1f", widest))...)
	return nil
}
