// Package runloop plays a job sequence: it submits the jobs on time and passes
// messages between the scheduling core, a policy and a back end. See [Run].
package runloop

import (
	"context"
	"fmt"
	"math"
	"time"

	"rundata/orchestrator/core"
	"rundata/orchestrator/policy"
	"rundata/topologies"
	"rundata/workloads"
)

// A policy that keeps asking to be woken, and places nothing on an idle
// cluster, is given up on after this many seconds or calls.
const (
	maxStall      = 600
	maxStallCalls = 100_000
)

// Backend is a cluster that runs tasks. Its times are full-scale seconds since the run began.
type Backend interface {
	Now() float64
	Launch(core.Launch) error
	// Wait returns the next events, or none once Now has reached the deadline, which may be +Inf.
	Wait(ctx context.Context, deadline float64) ([]core.Event, error)
}

// Policy is a running policy.
type Policy interface {
	Decide(context.Context, policy.Update) (policy.Decision, error)
	// Blame names the policy in an error about its answer.
	Blame(error) error
}

// Config is one run.
type Config struct {
	Topology topologies.Topology
	Plan     workloads.Plan
	// Speed is the stated speed of a datacenter core.
	Speed   topologies.Rate
	Backend Backend
	Policy  Policy
	// UnlimitedDatacenter gives the datacenter a slot for every task.
	UnlimitedDatacenter bool
	// Trace, if set, is given each event once the core has taken it in.
	Trace func(core.Event)
}

// Outcome is a finished run.
type Outcome struct {
	core.History
	Decisions []Decision
	// LateArrival is the longest that any job was submitted after it was due.
	// The wait counts towards the job's time.
	LateArrival float64
}

// Decision is one call to the policy.
type Decision struct {
	At float64
	// Job is the last job that had arrived.
	Job        int
	Placements int
	// Took is the real time of the call, the plugin's round trip included.
	Took time.Duration
}

// Run plays the plan to its end.
func Run(ctx context.Context, config Config) (Outcome, error) {
	l := loop{Config: config, core: core.New(config.Topology, config.Plan, config.Speed)}
	if config.UnlimitedDatacenter {
		l.core.UnlimitDatacenter()
	}
	for {
		if err := l.submitDue(); err != nil {
			return Outcome{}, err
		}
		if err := l.schedule(ctx); err != nil {
			return Outcome{}, err
		}
		if l.arrived == len(l.Plan.Jobs) && l.core.Settled() {
			l.outcome.History = l.core.History()
			return l.outcome, nil
		}
		deadline := min(l.nextArrival(), l.core.WakeAt())
		if err := l.checkProgress(deadline); err != nil {
			return Outcome{}, err
		}
		events, err := l.Backend.Wait(ctx, deadline)
		if err != nil {
			return Outcome{}, err
		}
		for _, e := range events {
			if err := l.observe(e); err != nil {
				return Outcome{}, err
			}
		}
	}
}

type loop struct {
	Config
	core    *core.Core
	outcome Outcome

	arrived                int
	lastArrival, lastEvent float64
	callsSinceEvent        int
}

func (l *loop) observe(e core.Event) error {
	l.lastEvent, l.callsSinceEvent = max(l.lastEvent, e.At), 0
	if err := l.core.Observe(e); err != nil {
		return err
	}
	if l.Trace != nil {
		l.Trace(e)
	}
	return nil
}

// nextArrival is when the next job is due, or +Inf if that is not known yet.
func (l *loop) nextArrival() float64 {
	if l.arrived == len(l.Plan.Jobs) {
		return math.Inf(1)
	}
	switch job := l.Plan.Jobs[l.arrived]; {
	case !job.AfterPrevious:
		return l.lastArrival + job.Gap
	case l.core.Settled():
		return l.lastEvent + job.Gap
	}
	return math.Inf(1)
}

func (l *loop) submitDue() error {
	now := l.Backend.Now()
	for due := l.nextArrival(); due <= now; due = l.nextArrival() {
		l.outcome.LateArrival = max(l.outcome.LateArrival, now-due)
		l.arrived, l.lastArrival = l.arrived+1, due
		if err := l.observe(core.Event{Kind: core.JobArrived, At: due}); err != nil {
			return err
		}
	}
	return nil
}

// schedule starts what can start, and asks the policy for as long as there is news for it.
func (l *loop) schedule(ctx context.Context) error {
	for {
		now := l.Backend.Now()
		for _, launch := range l.core.Dispatch(now) {
			if err := l.Backend.Launch(launch); err != nil {
				return err
			}
		}
		update, due := l.core.Question(now)
		if !due {
			return nil
		}
		began := time.Now()
		decision, err := l.Policy.Decide(ctx, update)
		if err != nil {
			return err
		}
		l.callsSinceEvent++
		l.outcome.Decisions = append(l.outcome.Decisions,
			Decision{At: now, Job: l.arrived - 1, Placements: len(decision.Placements), Took: time.Since(began)})
		if err := l.core.Accept(now, decision); err != nil {
			return l.Policy.Blame(err)
		}
		if len(decision.Placements) == 0 {
			return nil
		}
	}
}

// checkProgress catches a policy that will never place its tasks.
func (l *loop) checkProgress(deadline float64) error {
	if !l.core.Stalled() {
		return nil
	}
	waiting := fmt.Sprintf("left %d tasks waiting for ever: the cluster is idle", l.core.Unplaced())
	switch {
	case math.IsInf(deadline, 1):
		return l.Policy.Blame(fmt.Errorf("%s, and it did not ask to be woken", waiting))
	case deadline < l.nextArrival() && deadline-l.lastEvent > maxStall:
		return l.Policy.Blame(fmt.Errorf("%s, and would be for over %d s", waiting, maxStall))
	case l.callsSinceEvent > maxStallCalls:
		return l.Policy.Blame(fmt.Errorf("%s, and %d calls placed nothing", waiting, maxStallCalls))
	}
	return nil
}
