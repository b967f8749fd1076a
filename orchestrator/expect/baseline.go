package expect

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"rundata/orchestrator/results"
	"rundata/workloads"
)

// archive holds the summaries of saved result folders, by path.
type archive map[string]results.Summary

// baseline returns a folder's runs of the trials, if they are sound and of the same experiment.
func (a archive) baseline(dir string, scenario workloads.Scenario, trials []results.Trial, coming results.Summary) (results.Group, error) {
	summary, read := a[dir]
	if !read {
		var err error
		if summary, err = results.ReadSummary(dir); err != nil {
			return results.Group{}, err
		}
		a[dir] = summary
	}
	runs := byTrial(summary.Runs)
	var group results.Group
	for _, trial := range trials {
		run, found := runs[trial.String()]
		switch {
		case !found:
			return group, fmt.Errorf("that folder has no run of %v", trial)
		case run.Fault() != nil:
			return group, fmt.Errorf("that folder's run of %v is wrong: %w", trial, run.Fault())
		case unfaithful(run):
			return group, fmt.Errorf("that folder's run of %v is unfaithful", trial)
		}
		group.Runs = append(group.Runs, run)
	}
	then, err := workloads.Load(filepath.Join(dir, group.Runs[0].ScenarioFile), nil)
	if err != nil {
		return group, err
	}
	changed, err := Differences(Experiment{then, summary}, Experiment{scenario, coming})
	if len(changed) > 0 {
		err = fmt.Errorf("that folder holds another experiment, which differs in %s", strings.Join(changed, ", "))
	}
	return group, err
}

// Experiment is a scenario, and the summary that says how it was run.
type Experiment struct {
	Scenario workloads.Scenario
	Summary  results.Summary
}

// Differences names what, apart from seeds and policies, would make the times
// of two experiments differ. A corpus is known by the last part of each path.
func Differences(a, b Experiment) ([]string, error) {
	var keys [2]map[string]any
	for i, e := range []Experiment{a, b} {
		var err error
		if keys[i], err = e.keys(); err != nil {
			return nil, err
		}
	}
	return differingKeys("", keys[0], keys[1]), nil
}

func (e Experiment) keys() (map[string]any, error) {
	s := e.Scenario
	s.Name, s.Topology.Name, s.Setting, s.Seed, s.Repeat, s.Policies, s.Published, s.Expect = "", "", nil, 0, 0, nil, nil, nil
	var corpus []string
	for _, path := range e.Summary.Corpus {
		corpus = append(corpus, filepath.Base(path))
		s.Scale, s.Data.Blocks = 1, 0 // The corpus decides them.
	}
	text, err := s.YAML()
	if err != nil {
		return nil, err
	}
	keys := map[string]any{"the back end": e.Summary.Backend, "the corpus": corpus}
	return keys, yaml.Unmarshal(text, keys)
}

func differingKeys(prefix string, a, b map[string]any) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		innerA, nestedA := a[key].(map[string]any)
		innerB, nestedB := b[key].(map[string]any)
		if nestedA && nestedB {
			keys = append(keys, differingKeys(prefix+key+".", innerA, innerB)...)
		} else if !reflect.DeepEqual(a[key], b[key]) {
			keys = append(keys, prefix+key)
		}
	}
	return keys
}
