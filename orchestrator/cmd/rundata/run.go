package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rundata/orchestrator/containers"
	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/overhead"
	"rundata/orchestrator/pluginhost"
	"rundata/orchestrator/results"
	"rundata/orchestrator/verdict"
	"rundata/workloads/corpus"
)

const defaultRetries, maxRetries = 3, 10

type runFlags struct {
	experimentFlags
	cluster    clusterFlag
	tuning     tuningFlags
	corpus     []string
	files      []string
	batches    bool
	slowMotion float64
	retries    int
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SCENARIO...",
		Short: "Run scenarios on containers",
		Long: `Run each scenario, a stock name or a file, under each of its policies.
It starts a cluster and removes it, or uses the one that "up" made.`,
		Example: `  rundata run smoke
  rundata run paper-high --policy localopt --policy rundata:sigma=idle --repeat 3
  rundata run smoke --corpus ~/novels --policy rundata --out novels`,
		RunE: f.run,
	}
	f.register(cmd)
	f.cluster.register(cmd)
	f.tuning.register(cmd)
	cmd.Flags().BoolVar(&f.batches, "batches", false, "record the times of every batch in batches.csv")
	cmd.Flags().StringArrayVar(&f.corpus, "corpus", nil, "count the text of this file or folder, whole, in place of generated text; repeatable `path`")
	cmd.Flags().StringArrayVar(&f.files, "file", nil, "copy this file to every node, into the folder where a workload's command runs; repeatable `path`")
	cmd.Flags().Float64Var(&f.slowMotion, "slow-motion", 0, "slow links, slots and the clock down by this `factor`, so that a small host keeps up (default: picked for each run, by measuring the host)")
	cmd.Flags().IntVar(&f.retries, "retries", defaultRetries, "repeat an unfaithful run up to this `number` of times, in slower motion if that is the remedy; 0 for never")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, scenarios []string) error {
	ctx, progress := cmd.Context(), newProgress(cmd)
	trials, err := f.list(scenarios, results.Summary{Backend: results.Testbed, Corpus: f.corpus})
	runner, runnerErr := f.newRunner(cmd, progress)
	if err := errors.Join(err, runnerErr, checkOut(&f.out)); err != nil {
		return badInput(err)
	}
	if len(f.corpus) > 0 {
		files, err := f.openCorpus(ctx, trials)
		if err != nil {
			return badInput(err)
		}
		defer files.Close()
		runner.Corpus = files
	}
	if err := checkEach(trials, runner.Check); err != nil {
		return badInput(err)
	}
	if err := experiment.BuildPolicies(ctx, trials); err != nil {
		return err
	}

	if runner.Testbed, err = f.cluster.connect(ctx, progress); err != nil {
		return err
	}
	defer runner.Testbed.Close()
	if err := runner.Open(ctx, trials[0].Scenario.Topology); err != nil {
		return errors.Join(err, runner.Close(ctx))
	}
	folder, err := results.Create(f.out, results.Summary{Backend: results.Testbed, Version: version, Corpus: f.corpus, Trials: len(trials)})
	if err != nil {
		return errors.Join(badInput(err), runner.Close(ctx))
	}
	return errors.Join(runTrials(ctx, runner, trials, folder, progress), runner.Close(ctx), f.conclude(cmd, folder))
}

func (f *runFlags) newRunner(cmd *cobra.Command, progress *progress) (_ *containers.Runner, problems error) {
	runner := &containers.Runner{SlowMotion: f.slowMotion, Retries: f.retries, Profile: f.batches, Phase: progress.phase}
	runner.Tuning, problems = f.tuning.parse()
	if f.retries < 0 || f.retries > maxRetries {
		problems = errors.Join(problems, fmt.Errorf("--retries %d: it must be from 0 to %d", f.retries, maxRetries))
	}
	if cmd.Flags().Changed("slow-motion") && !(f.slowMotion >= 1 && f.slowMotion <= verdict.MaxSlowMotion) {
		problems = errors.Join(problems, fmt.Errorf("--slow-motion %g: it must be from 1 to %d", f.slowMotion, verdict.MaxSlowMotion))
	}
	var err error
	if runner.Files, err = containers.ReadFiles(f.files); err != nil {
		problems = errors.Join(problems, fmt.Errorf("--file: %w", err))
	}
	return runner, problems
}

func (f *runFlags) openCorpus(ctx context.Context, trials []experiment.Trial) (*corpus.Files, error) {
	if f.scale != "" && trials[0].Scenario.Scale != 1 {
		return nil, errors.New("--corpus is read whole, at scale 1; leave out --scale")
	}
	blocks := trials[0].Scenario.Data.Blocks
	if blocks == 0 {
		return nil, errors.New("--corpus needs a scenario that states data.blocks, not one whose jobs' sizes decide it")
	}
	for _, trial := range trials {
		if trial.Scenario.Data.Blocks != blocks {
			return nil, errors.New("--corpus is cut once, and these scenarios differ in data.blocks; run them apart")
		}
	}
	return corpus.Open(ctx, f.corpus, blocks)
}

// runTrials goes on past a policy's fault or a block out of its reach, and stops at one of the cluster.
func runTrials(ctx context.Context, runner *containers.Runner, trials []experiment.Trial, folder *results.Folder, progress *progress) error {
	for i, trial := range trials {
		title := fmt.Sprintf("%d/%d %v", i+1, len(trials), trial.Name())
		jobs := 0
		result, err := runner.Run(ctx, trial, func(e core.Event) {
			if e.Kind == core.JobArrived {
				progress.show(title, jobs/max(1, len(trial.Scenario.Jobs.Stages)), trial.Scenario.Jobs.Count)
				jobs++
			}
		})
		progress.endBar()
		if ctx.Err() != nil {
			return folder.Fail(trial.Name(), errors.New("interrupted"))
		}
		if err != nil {
			progress.phase(title + ": failed")
			_, policyFault := errors.AsType[*pluginhost.Error](err)
			unreachable := errors.Is(err, core.ErrUnreachable)
			if err := folder.Fail(trial.Name(), err); err != nil || (!policyFault && !unreachable) {
				return err
			}
			continue
		}
		run, err := folder.Add(result.Record)
		if err == nil && runner.Profile {
			err = overhead.AppendBatches(folder.Dir(), run.ID, run.Trial, result.Profiles)
		}
		if err != nil {
			return fmt.Errorf("write the results: %w", err)
		}
		progress.phase(fmt.Sprintf("%s: mean job time %.1f s", title, run.MeanJCT))
		if !run.Faithful {
			progress.phase(fmt.Sprintf("Warning: that run is unfaithful: %v", run.Verdict))
		}
	}
	return nil
}
