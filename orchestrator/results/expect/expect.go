// Package expect holds a scenario's results to the expectations that it states.
// [Prepare] refuses what could not be judged, before anything runs;
// [Checklist.Judge] gives the outcomes. docs/ci.md is the manual.
package expect

import (
	"errors"
	"fmt"
	"slices"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/workloads"
)

// dropHint is the way to run a scenario without its expectations, which are never skipped unasked.
const dropHint = "--no-expect"

// Checklist is what a command's results will be held to. It is empty if no scenario expects anything.
type Checklist struct{ points []*point }

// point is a scenario at one setting of its sweep.
type point struct {
	name     string
	scenario workloads.Scenario
	trials   []results.Trial
	// baselines holds, by expectation, the saved runs that it names.
	baselines map[workloads.Expectation]results.Group
}

// Prepare checks that every expectation of the trials can be judged, and reads
// the saved results that they name. coming gives the back end and corpus of the
// summary that the trials will have.
func Prepare(trials []experiment.Trial, coming results.Summary) (Checklist, error) {
	if !slices.ContainsFunc(trials, func(t experiment.Trial) bool { return len(t.Scenario.Expect) > 0 }) {
		return Checklist{}, nil
	}
	var c Checklist
	byName := map[string]*point{}
	for _, trial := range trials {
		name := trial.Name()
		p := byName[name.Point()]
		if p == nil {
			p = &point{name: name.Point(), scenario: trial.Scenario, baselines: map[workloads.Expectation]results.Group{}}
			byName[p.name], c.points = p, append(c.points, p)
		}
		p.trials = append(p.trials, name)
	}

	type stated struct {
		scenario string
		workloads.Expectation
	}
	var problems []error
	refused := map[stated]bool{} // One point of a sweep speaks for the others.
	saved := archive{}
	for _, p := range c.points {
		for _, e := range p.scenario.Expect {
			if refused[stated{p.scenario.Name, e}] {
				continue
			}
			if err := p.prepare(e, saved, coming); err != nil {
				refused[stated{p.scenario.Name, e}] = true
				problems = append(problems, fmt.Errorf("%s expects that %v, but %w", p.name, e, err))
			}
		}
	}
	return c, errors.Join(problems...)
}

func (p *point) prepare(e workloads.Expectation, saved archive, coming results.Summary) error {
	for _, policy := range policiesOf(e) {
		if len(p.trialsOf(policy)) == 0 {
			return fmt.Errorf("%s is not among the policies to run; name it there as it is written here, or drop the expectations with %s", policy, dropHint)
		}
	}
	if e.NoSlowerThan == "" {
		return nil
	}
	baseline, err := saved.baseline(e.NoSlowerThan, p.scenario, p.trialsOf(e.Policy), coming)
	if err != nil {
		return fmt.Errorf("%w; to save a baseline, run this command with %s and a new --out", err, dropHint)
	}
	p.baselines[e] = baseline
	return nil
}

func policiesOf(e workloads.Expectation) []string {
	if e.FasterThan != "" {
		return []string{e.Policy, e.FasterThan}
	}
	return []string{e.Policy}
}

func (p *point) trialsOf(policies ...string) []results.Trial {
	return slices.DeleteFunc(slices.Clone(p.trials), func(t results.Trial) bool { return !slices.Contains(policies, t.Policy) })
}
