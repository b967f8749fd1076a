// Package experiment turns what a user asked for into trials, and plays one
// trial on any back end. Start with [Request].
package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"rundata/orchestrator/core"
	"rundata/orchestrator/pluginhost"
	"rundata/orchestrator/results"
	"rundata/orchestrator/runloop"
	"rundata/workloads"
)

// maxRepeat bounds --repeat.
const maxRepeat = 1000

// Request is the part of a command line that both back ends share.
type Request struct {
	// Scenarios are stock names or files, and Overrides their key=value changes.
	Scenarios, Overrides []string
	// Policies replace each scenario's own, if there are any.
	Policies []string
	// Repeat is the number of seeds, counting up from each scenario's.
	Repeat int
}

// Trial is one policy on one scenario, whose seed is set.
type Trial struct {
	Scenario workloads.Scenario
	Policy   pluginhost.Spec
}

// Name identifies the trial in results and messages.
func (t Trial) Name() results.Trial {
	return results.Trial{Scenario: t.Scenario.Name, Policy: t.Policy.Text, Seed: t.Scenario.Seed}
}

// Trials checks the whole request and lists its trials: by scenario, then seed, then policy.
func (r Request) Trials() ([]Trial, error) {
	if r.Repeat < 1 || r.Repeat > maxRepeat {
		return nil, fmt.Errorf("--repeat %d: it must be from 1 to %d", r.Repeat, maxRepeat)
	}
	given, err := parsePolicies(r.Policies)
	problems := []error{err}
	var trials []Trial
	sources := map[string]string{}
	for _, source := range r.Scenarios {
		scenario, err := workloads.Load(source, r.Overrides)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if other, taken := sources[scenario.Name]; taken {
			problems = append(problems, fmt.Errorf("%s and %s are both named %s, so their results could not be told apart", other, source, scenario.Name))
		}
		sources[scenario.Name] = source
		if scenario.Seed > math.MaxInt64-uint64(r.Repeat-1) {
			problems = append(problems, fmt.Errorf("%s: seed %d is too large to count up from", source, scenario.Seed))
		}
		policies := given
		if len(r.Policies) == 0 {
			if policies, err = parsePolicies(scenario.Policies); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", source, err))
			}
		}
		for range r.Repeat {
			for _, policy := range policies {
				trials = append(trials, Trial{Scenario: scenario, Policy: policy})
			}
			scenario.Seed++
		}
	}
	return trials, errors.Join(problems...)
}

func parsePolicies(texts []string) ([]pluginhost.Spec, error) {
	var specs []pluginhost.Spec
	var problems []error
	for i, text := range texts {
		spec, err := pluginhost.Parse(text)
		if err == nil && slices.Contains(texts[:i], text) {
			err = fmt.Errorf("policy %s is named twice; --repeat runs more seeds", text)
		}
		specs, problems = append(specs, spec), append(problems, err)
	}
	return specs, errors.Join(problems...)
}

// Play starts the trial's policy and runs the plan. begin is called once the
// policy is ready, and starts the back end's clock. watch, if set, sees each event.
func (t Trial) Play(ctx context.Context, plan workloads.Plan, begin func() (runloop.Backend, error), watch func(core.Event)) (results.Record, error) {
	policy, err := pluginhost.Start(ctx, t.Policy, t.Scenario.Seed, false)
	if err != nil {
		return results.Record{}, err
	}
	defer policy.Close()
	backend, err := begin()
	if err != nil {
		return results.Record{}, err
	}
	record := results.Record{Scenario: t.Scenario, Policy: t.Policy.Text, Plan: plan}
	record.Outcome, err = runloop.Run(ctx, runloop.Config{
		Topology: t.Scenario.Topology, Plan: plan, Speed: t.Scenario.Workload.Speed, Backend: backend, Policy: policy,
		Trace: func(e core.Event) {
			record.Events = append(record.Events, e)
			if watch != nil {
				watch(e)
			}
		},
	})
	return record, err
}
