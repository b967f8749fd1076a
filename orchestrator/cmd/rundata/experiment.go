package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/orchestrator/results/expect"
)

// experimentFlags are the flags of every command that plays scenarios.
type experimentFlags struct {
	output
	scenarioFlags
	policyTimeout time.Duration
	out           string

	expectations expect.Checklist
}

func (f *experimentFlags) register(cmd *cobra.Command) {
	f.output.register(cmd)
	f.scenarioFlags.register(cmd)
	registerPolicyTimeout(cmd, &f.policyTimeout)
	registerOut(cmd, &f.out)
}

// list checks the scenarios, policies and expectations, before anything is started
// or written. coming gives the back end and corpus that the results will have.
func (f *experimentFlags) list(scenarios []string, coming results.Summary) ([]experiment.Trial, error) {
	trials, err := f.expand(scenarios)
	for i := range trials {
		trials[i].Policy.Timeout = f.policyTimeout
	}
	if err == nil {
		f.expectations, err = expect.Prepare(trials, coming)
	}
	return trials, err
}

// identify completes the summary that the trials will have, and refuses a result folder that holds
// another experiment. It writes nothing. others are what changes the results besides f's flags.
func (f *experimentFlags) identify(summary results.Summary, trials []experiment.Trial, others ...any) (_ results.Summary, err error) {
	summary.Version, summary.Trials = version, len(trials)
	if summary.Experiment, err = experiment.Digest(trials, others...); err != nil {
		return summary, err
	}
	if err := results.CheckResumable(f.out, summary); err != nil {
		return summary, badInput(err)
	}
	return summary, nil
}

// open starts or resumes the result folder of a summary from identify, and returns the trials that it lacks.
func (f *experimentFlags) open(summary results.Summary, trials []experiment.Trial, progress *progress) (*results.Folder, []experiment.Trial, error) {
	folder, err := results.Open(f.out, summary)
	if err != nil {
		return nil, nil, badInput(err)
	}
	finished := map[string]bool{}
	for _, run := range folder.Summary().Runs {
		finished[run.String()] = true
	}
	if len(finished) > 0 {
		progress.phase(fmt.Sprintf("Resuming: %s holds %d of the %d runs", f.out, len(finished), len(trials)))
	}
	return folder, slices.DeleteFunc(slices.Clone(trials), func(t experiment.Trial) bool { return finished[t.Name().String()] }), nil
}

// conclude closes a result folder, prints, judges and draws what it holds, and returns what
// went wrong in it. That includes any error that the folder has returned.
func (f *experimentFlags) conclude(cmd *cobra.Command, folder *results.Folder) error {
	summary := folder.Summary()
	outcomes := f.expectations.Judge(summary)
	text := func(w io.Writer) error { return errors.Join(results.Print(w, summary), outcomes.WriteText(w)) }
	// The folder is closed first, as printing to a closed pipe ends the process.
	writeErr := folder.Close()
	if writeErr == nil {
		writeErr = outcomes.Save(folder.Dir())
	}
	problems := []error{f.print(cmd, judgedSummary{summary, outcomes}, text)}
	if writeErr == nil {
		writeErr = drawResults(cmd, folder.Dir())
	}
	if writeErr != nil {
		problems = append(problems, fmt.Errorf("%w; %s holds %d of the %d runs, and the same command with --out %[2]s resumes",
			writeErr, folder.Dir(), folder.SavedRuns(), summary.Trials))
	}
	for _, failure := range summary.Failures {
		problems = append(problems, fmt.Errorf("%v: %s", failure.Trial, failure.Error))
	}
	for _, run := range summary.Runs {
		if fault := run.Fault(); fault != nil {
			problems = append(problems, fmt.Errorf("%v: %w", run.Trial, fault))
		}
	}
	return withOutcomes(errors.Join(problems...), outcomes)
}
