package main

import (
	"errors"

	"github.com/spf13/cobra"

	"rundata/orchestrator/expect"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
)

// judgedSummary is what run and sim print as JSON.
type judgedSummary struct {
	results.Summary
	Expectations expect.Outcomes `json:"expectations,omitempty"`
}

// expectFlag is a command's --no-expect flag, and what its results will be held to.
type expectFlag struct {
	expect.Checklist
	cmd  *cobra.Command
	drop bool
}

func (f *expectFlag) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().BoolVar(&f.drop, "no-expect", false, "leave out the scenario's expectations, as when saving a baseline")
}

// prepare takes the expectations out of the trials if that was asked for, so that no saved scenario seems to have met them.
func (f *expectFlag) prepare(trials []experiment.Trial) (err error) {
	if f.drop {
		for i := range trials {
			trials[i].Scenario.Expect = nil
		}
	}
	coming := results.Summary{Backend: results.Sim}
	// Of run and sim, only the one on containers reads text.
	if corpus, err := f.cmd.Flags().GetStringArray("corpus"); err == nil {
		coming = results.Summary{Backend: results.Testbed, Corpus: corpus}
	}
	f.Checklist, err = expect.Prepare(trials, coming)
	return err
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
