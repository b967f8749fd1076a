package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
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
}

func (f *experimentFlags) register(cmd *cobra.Command) {
	f.output.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.request.Policies, "policy", nil, "`NAME`[:key=value,…] or a path to run in place of the scenario's policies; repeatable")
	flags.StringVar(&f.seed, "seed", "", "the first seed, a `number`, in place of the scenario's")
	flags.IntVar(&f.request.Repeat, "repeat", 1, "how many seeds to run, counting up")
	flags.StringVar(&f.scale, "scale", "", "shrink data and timers by this `fraction`, such as 1/16, in place of the scenario's")
	flags.StringArrayVar(&f.request.Overrides, "set", nil, "change a scenario's `key=value`, such as links.edge=50Mbit/s; repeatable")
	flags.StringVar(&f.out, "out", "", "the result `folder`, new or empty (default results/DATE-TIME)")
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.ValidArgsFunction = cobra.FixedCompletions(workloads.Stock(), cobra.ShellCompDirectiveDefault)
}

// trials checks all of the input, before anything is started or written.
func (f *experimentFlags) trials(scenarios []string) ([]experiment.Trial, error) {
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
	return trials, badInput(errors.Join(err, results.CheckUnused(f.out)))
}

// conclude prints what a result folder holds, and returns what went wrong in it.
func (f *experimentFlags) conclude(cmd *cobra.Command, folder *results.Folder) error {
	summary := folder.Summary()
	problems := []error{f.print(cmd, summary, func(w io.Writer) error { return results.Print(w, summary) })}
	fmt.Fprintln(cmd.ErrOrStderr(), "Results are in", folder.Dir())
	for _, failure := range summary.Failures {
		problems = append(problems, fmt.Errorf("%v: %s", failure.Trial, failure.Error))
	}
	for _, run := range summary.Runs {
		if fault := run.Fault(); fault != nil {
			problems = append(problems, fmt.Errorf("%v: %w", run.Trial, fault))
		}
	}
	return errors.Join(problems...)
}
