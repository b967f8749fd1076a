// Package policytest tries a policy on stock cases, for `rundata policy test`.
//
// [Run] plays each case in the simulator, so the scheduling core is the only
// judge of what is legal. cases.go has the cases.
package policytest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rundata/orchestrator/backend/sim"
	"rundata/orchestrator/core"
	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/plugins"
	"rundata/workloads"
)

const seed = 1

// Run plays each case twice with one seed, in a new process each time. The
// policy's faults go in the report, and an error means that there is no verdict.
func Run(ctx context.Context, spec plugins.Spec) (Report, error) {
	cases, err := stockCases()
	if err != nil {
		return Report{}, err
	}
	spec.Stderr = nil // Each fault has the end of it.
	var builds plugins.Builds
	defer builds.Remove()
	spec = builds.Fix(ctx, spec)
	report := Report{Format: 1, Policy: spec.Text, Seed: seed}
	hopeless := false
	for _, c := range cases {
		result := Result{Name: c.name, About: c.about, Status: Skipped}
		if !hopeless {
			if result, err = c.try(ctx, spec); err != nil {
				return Report{}, fmt.Errorf("try case %s: %w", c.name, err)
			}
			// Every other case would fail alike, or take as long to.
			hopeless = result.Status == NoStart || result.Status == Hung
		}
		report.Cases = append(report.Cases, result)
	}
	return report, nil
}

func (c stockCase) try(ctx context.Context, spec plugins.Spec) (Result, error) {
	result := Result{Name: c.name, About: c.about, Status: OK}
	var runs [2]recorder
	for i := range runs {
		run := &runs[i]
		err := c.play(ctx, spec, run)
		if fault, isFault := errors.AsType[*plugins.Error](err); isFault {
			result.Status, result.Problem, result.Stderr = statusOf(fault, run), fault.Cause.Error(), fault.Stderr
			break
		} else if err != nil {
			return Result{}, err
		}
	}
	result.timeCalls(runs[0].took)
	if result.Status == OK {
		if result.Problem = firstDifference(runs[0].answers, runs[1].answers); result.Problem != "" {
			result.Status = Unrepeatable
		}
	}
	return result, nil
}

// play starts a process for the policy, and one more for each time that it hands over to itself.
func (c stockCase) play(ctx context.Context, spec plugins.Spec, run *recorder) error {
	group, err := plugins.StartAll(ctx, slices.Repeat([]plugins.Spec{spec}, 1+c.swaps()), seed, false)
	if err != nil {
		return err
	}
	defer group.Close()
	_, err = c.run(ctx, group.Policies, run)
	return err
}

func (c stockCase) run(ctx context.Context, policies []runloop.Policy, run *recorder) (runloop.Outcome, error) {
	run.started = true
	config := runloop.Config{Config: core.Config{Topology: c.topology, Plan: c.plan}, Backend: c.backend()}
	for _, p := range policies {
		if c.keep {
			p = runloop.Keeping(p)
		}
		config.Policies = append(config.Policies, tap{p, run})
	}
	return runloop.Run(ctx, config)
}

func (c stockCase) backend() runloop.Backend {
	// A long move gives jobs time to ask for a block that is on its way.
	backend := sim.New(workloads.Scenario{Topology: c.topology, Seed: seed, Data: workloads.Data{MoveTime: new(time.Second)}})
	if c.failEvery == 0 {
		return backend
	}
	return &failing{Backend: backend, every: core.TaskID(c.failEvery), doomed: map[core.TaskID]bool{}}
}

func statusOf(fault *plugins.Error, run *recorder) Status {
	switch {
	case errors.Is(fault, plugins.ErrHung), errors.Is(fault, core.ErrPolling):
		return Hung
	case !run.started:
		return NoStart
	case !run.refused:
		return NoAnswer
	case errors.Is(fault, core.ErrStalled):
		return Starved
	}
	return Illegal
}
