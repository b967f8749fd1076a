package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rundata/orchestrator/backend/sim"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
)

// maxListedRuns is the most runs that each get a line of progress.
const maxListedRuns = 50

type simFlags struct{ experimentFlags }

func simCommand() *cobra.Command {
	var f simFlags
	cmd := &cobra.Command{
		Use:   "sim SCENARIO...",
		Short: "Run scenarios in the simulator",
		Long: `Simulate each scenario, a stock name or a file, under each of its policies.
It needs no Docker and uses all cores. Given the same --out, the same command
resumes a sweep that was interrupted.`,
		Example: `  rundata sim paper-high paper-middle paper-low
  rundata sim facebook --policy localopt --policy rundata --repeat 5
  rundata sim paper-low --set model=paper --out simple`,
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flag("out").Usage = "the result `folder`: new, empty, or that of the same command to resume" + defaultOutHelp
	return cmd
}

func checkForSim(trial experiment.Trial) error { return sim.Check(trial.Scenario) }

func (f *simFlags) run(cmd *cobra.Command, scenarios []string) error {
	ctx, progress := cmd.Context(), newProgress(cmd)
	trials, err := f.list(scenarios, results.Summary{Backend: results.Sim})
	if err := errors.Join(err, nameOut(&f.out)); err != nil {
		return badInput(err)
	}
	if err := checkEach(trials, checkForSim); err != nil {
		return badInput(err)
	}
	defer experiment.RemoveBuilds(trials)
	// A policy that does not build fails its own runs, and the others go ahead.
	if err := experiment.BuildPolicies(ctx, trials); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	summary, err := f.identify(results.Summary{Backend: results.Sim}, trials)
	if err != nil {
		return err
	}
	folder, pending, err := f.open(summary, trials, progress)
	if err != nil {
		return err
	}

	done := len(trials) - len(pending)
	err = sim.RunAll(ctx, pending, func(trial experiment.Trial, record results.Record, err error) error {
		done++
		title := fmt.Sprintf("%d/%d %v", done, len(trials), trial.Name())
		if err != nil {
			progress.phase(title + ": failed")
			return folder.Fail(trial.Name(), err)
		}
		run, err := folder.Add(record)
		if err != nil {
			return err
		}
		if len(trials) > maxListedRuns {
			progress.show("Simulating", done, len(trials))
		} else {
			progress.phase(fmt.Sprintf("%s: mean job time %s s", title, results.Seconds(run.MeanJCT)))
		}
		return nil
	})
	progress.endBar()
	if errors.Is(err, results.ErrIncomplete) {
		err = nil // conclude reports it
	} else if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted after %d of %d runs; the same command with --out %s resumes", done, len(trials), f.out)
	}
	return errors.Join(f.conclude(cmd, folder), err)
}
