package main

import (
	"errors"

	"github.com/spf13/cobra"

	"rundata/orchestrator/expect"
	"rundata/orchestrator/results"
)

// judgedSummary is what run and sim print as JSON.
type judgedSummary struct {
	results.Summary
	Expectations expect.Outcomes `json:"expectations,omitempty"`
}

// comingSummary says how a command will run its trials, which a baseline must match.
func comingSummary(cmd *cobra.Command) results.Summary {
	// Of run and sim, only the one on containers reads text.
	corpus, err := cmd.Flags().GetStringArray("corpus")
	if err != nil {
		return results.Summary{Backend: results.Sim}
	}
	return results.Summary{Backend: results.Testbed, Corpus: corpus}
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
