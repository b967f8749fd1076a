package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/workloads"
)

// experimentFlags are the flags of every command that plays scenarios.
type experimentFlags struct {
	output
	request     experiment.Request
	seed, scale string
	out         string

	expectations expectFlag
}

func (f *experimentFlags) register(cmd *cobra.Command) {
	f.output.register(cmd)
	f.expectations.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.request.Policies, "policy", nil, "`NAME`[:key=value,…] or a path to run in place of the scenario's policies; repeatable")
	flags.StringVar(&f.seed, "seed", "", "the first seed, a `number`, in place of the scenario's")
	flags.Func("repeat", "how many seeds to run, counting up, in place of the scenario's `number`", func(text string) (err error) {
		if f.request.Repeat, err = strconv.Atoi(text); err != nil || f.request.Repeat < 1 || f.request.Repeat > experiment.MaxRepeat {
			return fmt.Errorf("it must be from 1 to %d", experiment.MaxRepeat)
		}
		return nil
	})
	flags.StringVar(&f.scale, "scale", "", "shrink data and timers by this `fraction`, such as 1/16, in place of the scenario's")
	flags.StringArrayVar(&f.request.Overrides, "set", nil, "change a scenario's `key=value`, such as links.edge=50Mbit/s; repeatable")
	flags.StringVar(&f.out, "out", "", "the result `folder`: new, empty, or that of the same command to resume (default results/DATE-TIME)")
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.ValidArgsFunction = cobra.FixedCompletions(workloads.Stock(), cobra.ShellCompDirectiveDefault)
}

// trials is list for a command that does not resume.
func (f *experimentFlags) trials(scenarios []string) ([]experiment.Trial, error) {
	trials, err := f.list(scenarios)
	return trials, badInput(errors.Join(err, results.CheckUnused(f.out)))
}

// list checks the scenarios, policies and expectations, before anything is started or written.
func (f *experimentFlags) list(scenarios []string) ([]experiment.Trial, error) {
	request := f.request
	request.Scenarios, request.Overrides = scenarios, slices.Clone(request.Overrides)
	if f.seed != "" {
		request.Overrides = append(request.Overrides, "seed="+f.seed)
	}
	if f.scale != "" {
		if _, err := workloads.ParseScale(f.scale); err != nil {
			return nil, badInput(fmt.Errorf("--scale: %w", err))
		}
		request.Overrides = append(request.Overrides, "scale="+f.scale)
	}
	if f.out == "" {
		f.out = filepath.Join("results", time.Now().Format("2006-01-02-150405.000"))
	}
	trials, err := request.Trials()
	if err == nil {
		err = f.expectations.prepare(trials)
	}
	return trials, badInput(err)
}

// open starts or resumes the result folder, and returns the trials that it
// lacks. others are the flags besides f's that change the results.
func (f *experimentFlags) open(summary results.Summary, trials []experiment.Trial, progress *progress, others ...any) (_ *results.Folder, _ []experiment.Trial, err error) {
	summary.Version, summary.Trials = version, len(trials)
	if summary.Experiment, err = experiment.Digest(trials, others...); err != nil {
		return nil, nil, err
	}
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

// conclude closes a result folder, prints, judges and draws what it holds, and returns what went wrong in it.
func (f *experimentFlags) conclude(cmd *cobra.Command, folder *results.Folder) error {
	summary := folder.Summary()
	outcomes := f.expectations.Judge(summary)
	text := func(w io.Writer) error { return errors.Join(results.Print(w, summary), outcomes.WriteText(w)) }
	problems := []error{
		outcomes.Save(folder.Dir()), folder.Close(),
		f.print(cmd, judgedSummary{summary, outcomes}, text), drawResults(cmd, folder.Dir()),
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
