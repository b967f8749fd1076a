package main

import (
	"errors"

	"rundata/orchestrator/results"
	"rundata/orchestrator/results/expect"
)

// judgedSummary is what run and sim print as JSON.
type judgedSummary struct {
	results.Summary
	Expectations expect.Outcomes `json:"expectations,omitempty"`
}

// withOutcomes adds to a command's problems what its expectations came to. The
// status for an unfaithful run tells CI to try again, so any other problem outranks it.
func withOutcomes(problems error, outcomes expect.Outcomes) error {
	unmet := errors.New("expectations: " + outcomes.Tally())
	switch {
	case outcomes.Count(expect.Passed) == len(outcomes):
		return problems
	case problems != nil || outcomes.Count(expect.Failed)+outcomes.Count(expect.NoResult) > 0:
		return errors.Join(problems, unmet)
	}
	return exitError{status: statusUnfaithful, cause: unmet}
}
