// Package sim is the back end that plays trials in simulated time, through the
// same scheduling core and policy processes as the containers.
//
// Start with [Run] and [RunAll]. backend.go keeps the clock, fluid.go shares
// the links, paper.go is the paper's simpler network, moves.go times a move, and
// changes.go plays timed events. docs/simulator.md states the model.
package sim

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
	"rundata/workloads"
)

// tasksInMemory bounds the tasks of the trials that [RunAll] holds at once, with
// each slot counted as one. A larger trial runs alone.
const tasksInMemory = 3_000_000

// Run simulates a trial. The program must call plugins.ServeIfChild first.
func Run(ctx context.Context, trial experiment.Trial) (results.Record, error) {
	return play(ctx, trial, trial.Scenario.Plan())
}

func play(ctx context.Context, trial experiment.Trial, plan workloads.Plan) (results.Record, error) {
	if err := Check(trial.Scenario); err != nil {
		return results.Record{}, err
	}
	return trial.Play(ctx, plan, func() (runloop.Backend, error) { return New(trial.Scenario), nil }, nil)
}

// RunAll simulates trials on all cores, and calls each with their outcomes, one
// at a time and in order. A trial's error goes to each, which may carry on.
// RunAll stops when each returns an error or ctx ends, and returns that cause.
func RunAll(ctx context.Context, trials []experiment.Trial, each func(experiment.Trial, results.Record, error) error) error {
	type outcome struct {
		record results.Record
		err    error
		weight int64
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	cores := runtime.GOMAXPROCS(0)
	idle, memory := semaphore.NewWeighted(int64(cores)), semaphore.NewWeighted(tasksInMemory)
	// Cores go on to later trials while a slow one holds up the line.
	line := make(chan chan outcome, 4*cores)
	workers.Go(func() {
		defer close(line)
		for _, trial := range trials {
			if idle.Acquire(ctx, 1) != nil {
				return
			}
			plan := trial.Scenario.Plan()
			size := plan.CountTasks() + trial.Scenario.Topology.Slots()
			weight, done := min(int64(size), tasksInMemory), make(chan outcome, 1)
			if memory.Acquire(ctx, weight) != nil {
				return
			}
			select {
			case line <- done:
			case <-ctx.Done():
				return
			}
			workers.Go(func() {
				defer idle.Release(1)
				record, err := play(ctx, trial, plan)
				done <- outcome{record, err, weight}
			})
		}
	})

	next := 0
	for done := range line {
		o := <-done
		if ctx.Err() != nil {
			break
		}
		if err := each(trials[next], o.record, o.err); err != nil {
			return err
		}
		memory.Release(o.weight)
		next++
	}
	if next < len(trials) {
		return context.Cause(ctx)
	}
	return nil
}
