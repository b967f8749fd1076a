// Package reproduce redoes section 7 of the runData paper in the simulator, and
// judges each of its claims.
//
// Start with [Run]. studies.go lists the runs, claims.go the claims, rule.go
// how they are judged, and figures.go the series behind the paper's plots.
package reproduce

import (
	"context"
	"fmt"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/orchestrator/studies/simstudy"
)

const format = 1

// Options sizes a reproduction.
type Options struct {
	// Seeds must be at least 2, to give intervals.
	Seeds int
	// Jobs is the length of most runs, and the others keep their proportion to it.
	// It must be enough for every policy to upload something.
	Jobs int
	// Version is the program's, for the result files.
	Version string
	// Progress, if set, is called after each simulation.
	Progress func(done, total int)
}

// Result is a finished reproduction.
type Result struct {
	Format   int       `json:"format"`
	Version  string    `json:"version"`
	Seeds    int       `json:"seeds"`
	Findings []Finding `json:"claims"`

	data data
}

// Run simulates every study on all cores. The program must call
// plugins.ServeIfChild first.
func Run(ctx context.Context, options Options) (Result, error) {
	d := data{jobs: options.Jobs, seeds: options.Seeds}
	var distinct []experiment.Trial
	index := map[string]int{}
	for _, s := range studies(options.Jobs) {
		trials, err := simstudy.Trials(options.Seeds, s.requests...)
		if err != nil {
			return Result{}, fmt.Errorf("plan %s: %w", s.name, err)
		}
		for _, trial := range trials {
			// Most sweeps pass through the stock setting, which is simulated once.
			key, err := identity(trial)
			if err != nil {
				return Result{}, err
			}
			if _, known := index[key]; !known {
				index[key] = len(distinct)
				distinct = append(distinct, trial)
			}
			d.runs = append(d.runs, run{study: s.name, trial: trial, measure: index[key]})
		}
	}

	done := 0
	measures, err := simstudy.Simulate(ctx, distinct, func(record results.Record) (measure, error) {
		done++
		if options.Progress != nil {
			options.Progress(done, len(distinct))
		}
		return measureOf(record), nil
	})
	if err != nil {
		return Result{}, err
	}
	d.measures = measures
	result := Result{Format: format, Version: options.Version, Seeds: options.Seeds, data: d}
	for _, c := range d.claims() {
		result.Findings = append(result.Findings, c.judge())
	}
	return result, nil
}

// identity is all that decides a trial's outcome.
func identity(trial experiment.Trial) (string, error) {
	trial.Scenario.Name, trial.Scenario.Setting, trial.Scenario.Policies = "", nil, nil
	text, err := trial.Scenario.YAML()
	return trial.Policy.Text + "\n" + string(text), err
}
