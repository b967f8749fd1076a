package results

import (
	"fmt"
	"slices"

	"rundata/orchestrator/plugins"
	"rundata/workloads"
)

// saved is the run's file in scenarios/.
func (r Record) saved(version string) ([]byte, error) {
	if r.Plan.Open {
		return savedConditions(r, version)
	}
	return savedScenario(r.Scenario, version)
}

// savedScenario is the file that repeats a run. A policy's path starts at the
// working folder, which the file's reader may not share, so each is made absolute.
func savedScenario(s workloads.Scenario, version string) ([]byte, error) {
	typed := s.Policies
	s.Policies = nil
	for _, policy := range typed {
		if policy = plugins.Absolute(policy); !slices.Contains(s.Policies, policy) {
			s.Policies = append(s.Policies, policy)
		}
	}
	s.Events = slices.Clone(s.Events)
	for i, e := range s.Events {
		if e.Kind == workloads.SwapPolicy {
			s.Events[i].Policy = plugins.Absolute(e.Policy)
		}
	}
	s.Published = slices.Clone(s.Published)
	for i, figure := range s.Published {
		s.Published[i].Policy = plugins.Absolute(figure.Policy)
	}
	s.Expect = slices.Clone(s.Expect)
	for i, e := range s.Expect {
		s.Expect[i].Policy = plugins.Absolute(e.Policy)
		s.Expect[i].FasterThan = plugins.Absolute(e.FasterThan)
	}
	text, err := s.YAML()
	return append(fmt.Appendf(nil, "# As resolved by rundata %s.\n", version), text...), err
}
