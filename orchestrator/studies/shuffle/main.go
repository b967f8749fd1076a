// Command shuffle prints the tables of docs/shuffle.md: what becomes of runData's
// gain in the simulator as the shuffle grows. studies.go lists the settings.
package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/orchestrator/studies/simstudy"
	"rundata/workloads"
)

func main() { simstudy.Main(write) }

// write prints the tables as Markdown.
func write(ctx context.Context, w io.Writer, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unknown argument %q: this study takes none", args[0])
	}
	var byRival, byRule simstudy.Page
	titles := []string{"Scenario", "Shuffle", simstudy.Code(subject) + " (s)"}
	for _, rival := range rivals {
		titles = append(titles, simstudy.Code(rival))
	}
	byRival.Header(titles...)
	titles = []string{"Scenario", "Rule"}
	for _, output := range outputs {
		titles = append(titles, describe(output))
	}
	byRule.Header(titles...)

	for _, s := range settings {
		for _, output := range slices.Concat([]int{0}, outputs) {
			if err := s.writeRivals(ctx, output, &byRival); err != nil {
				return err
			}
		}
		for _, rule := range otherRules {
			if err := s.writeRule(ctx, rule, &byRule); err != nil {
				return err
			}
		}
	}
	_, err := fmt.Fprintf(w, "%s\n%s", &byRival, &byRule)
	return err
}

// writeRivals adds a row with the subject's job time, and its gain over each rival.
func (s setting) writeRivals(ctx context.Context, output int, p *simstudy.Page) error {
	ours, theirs, err := s.compare(ctx, s.overrides(output, workloads.InDatacenter), rivals...)
	if err != nil {
		return err
	}
	row := []string{
		simstudy.Code(s.scenario), describe(output), fmt.Sprintf("%.1f ± %.1f", ours.MeanJCT.Mean, ours.MeanJCT.CI95),
	}
	for _, rival := range theirs {
		row = append(row, gain(ours, rival))
	}
	p.Row(row...)
	return nil
}

// writeRule adds a row with what piggybacking gains at each size of shuffle.
func (s setting) writeRule(ctx context.Context, rule workloads.ReducerRule, p *simstudy.Page) error {
	row := []string{simstudy.Code(s.scenario), simstudy.Code(string(rule))}
	for _, output := range outputs {
		ours, theirs, err := s.compare(ctx, s.overrides(output, rule), unkept)
		if err != nil {
			return err
		}
		row = append(row, gain(ours, theirs[0]))
	}
	p.Row(row...)
	return nil
}

// compare runs the subject and some others on the same seeds.
func (s setting) compare(
	ctx context.Context, overrides []string, others ...string,
) (ours results.Group, theirs []results.Group, err error) {
	trials, err := simstudy.Trials(seeds, experiment.Request{
		Scenarios: []string{s.scenario}, Overrides: overrides, Policies: slices.Concat([]string{subject}, others),
	})
	if err != nil {
		return ours, nil, err
	}
	runs, err := simstudy.Simulate(ctx, trials, func(record results.Record) (results.Run, error) {
		return results.Summarise(record), nil
	})
	if err != nil {
		return ours, nil, err
	}
	groups := results.Groups(runs)
	return groups[0], groups[1:], nil
}

func gain(ours, theirs results.Group) string {
	saved, _ := results.PairedGain(ours, theirs)
	return fmt.Sprintf("%.0f ± %.0f%%", 100*saved.Mean, 100*saved.CI95)
}

func describe(output int) string {
	if output == 0 {
		return "none"
	}
	return fmt.Sprintf("%d%%", output)
}
