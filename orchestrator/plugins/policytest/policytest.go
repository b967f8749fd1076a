// Package policytest tries a policy on stock cases, for `rundata policy test`.
//
// [Run] plays each case through the real run loop, so the scheduling core is
// the only judge of what is legal. cases.go has the cases.
package policytest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/plugins"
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
		result := Result{Name: c.name, About: c.about, Verdict: Skipped}
		if !hopeless {
			if result, err = c.try(ctx, spec); err != nil {
				return Report{}, fmt.Errorf("try case %s: %w", c.name, err)
			}
			// Every other case would fail alike, or take as long to.
			hopeless = result.Verdict == NoStart || result.Verdict == Hung
		}
		report.Cases = append(report.Cases, result)
	}
	return report, nil
}

func (c stockCase) try(ctx context.Context, spec plugins.Spec) (Result, error) {
	result := Result{Name: c.name, About: c.about, Verdict: OK}
	var runs [2]recorder
	for i := range runs {
		run := &runs[i]
		err := c.play(ctx, spec, run)
		if fault, isFault := errors.AsType[*plugins.Error](err); isFault {
			result.Verdict, result.Problem, result.Stderr = verdictOn(fault, run), fault.Cause.Error(), fault.Stderr
			break
		} else if err != nil {
			return Result{}, err
		}
	}
	result.timeCalls(runs[0].took)
	if result.Verdict == OK {
		if result.Problem = firstDifference(runs[0].answers, runs[1].answers); result.Problem != "" {
			result.Verdict = Unrepeatable
		}
	}
	return result, nil
}

// play starts a process for the policy, and one more for each time that it hands over to itself.
func (c stockCase) play(ctx context.Context, spec plugins.Spec, run *recorder) error {
	var processes []runloop.Policy
	for range 1 + c.swaps() {
		process, err := plugins.Start(ctx, spec, seed, false)
		if err != nil {
			return err
		}
		defer process.Close()
		processes = append(processes, process)
	}
	_, err := c.run(ctx, processes, run)
	return err
}

func (c stockCase) run(ctx context.Context, policies []runloop.Policy, run *recorder) (runloop.Outcome, error) {
	run.started, run.keep = true, c.keep
	var taps []runloop.Policy
	for _, p := range policies {
		taps = append(taps, tap{p, run})
	}
	return runloop.Run(ctx, runloop.Config{
		Topology: c.topology, Plan: c.plan, Policy: taps[0], Successors: taps[1:],
		Backend: &backend{nodes: slices.Clone(c.topology.Nodes), failEvery: c.failEvery},
	})
}

func verdictOn(fault *plugins.Error, run *recorder) Verdict {
	switch {
	case errors.Is(fault, plugins.ErrHung), errors.Is(fault, runloop.ErrPolling):
		return Hung
	case !run.started:
		return NoStart
	case !run.blamed:
		return NoAnswer
	case errors.Is(fault, runloop.ErrStalled):
		return Starved
	}
	return Illegal
}
