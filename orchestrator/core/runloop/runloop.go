// Package runloop plays a job sequence: it submits the jobs and makes the timed
// changes, and passes messages between the scheduling core, a policy and a
// back end. See [Run].
package runloop

import (
	"context"
	"errors"
	"time"

	"rundata/orchestrator/core"
	"rundata/orchestrator/policy"
	"rundata/topologies"
	"rundata/workloads"
)

// Backend is a cluster that runs tasks. Its times are full-scale seconds since the run began.
type Backend interface {
	Now() float64
	Launch(core.Launch) error
	// Wait returns the next events, or none once Now has reached the deadline, which may be +Inf.
	Wait(ctx context.Context, deadline float64) ([]core.Event, error)
}

// Changeable is a [Backend] that can play a scenario's timed events.
type Changeable interface {
	// Apply is given every event when it is due, and must not block. After a cut
	// or a kill, Wait reports [core.NodeDown] and then fails the tasks that run on
	// the edge or read from it. Once the edge is back, Wait reports [core.NodeUp].
	Apply(workloads.Event) error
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
	Backend  Backend
	Policy   Policy
	// Successors take over in turn, one at each of the plan's swaps.
	Successors []Policy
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
	// LateEvent is the same for the timed events.
	LateEvent float64
	// EventsLeft counts the timed events that were not yet due when the last job ended.
	EventsLeft int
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

// Run plays the plan until its last job has ended.
func Run(ctx context.Context, config Config) (Outcome, error) {
	l := loop{Config: config, core: core.New(config.Topology, config.Plan)}
	if l.changer, _ = config.Backend.(Changeable); l.changer == nil && len(config.Plan.Events) > 0 {
		return Outcome{}, errors.New("this back end cannot play timed events")
	}
	if config.UnlimitedDatacenter {
		l.core.UnlimitDatacenter()
	}
	for {
		if err := l.playDue(); err != nil {
			return Outcome{}, err
		}
		if err := l.schedule(ctx); err != nil {
			return Outcome{}, err
		}
		if l.nextWhole == len(l.Plan.Jobs) && l.settled() {
			l.outcome.History, l.outcome.EventsLeft = l.core.History(), len(l.Plan.Events)-l.played
			return l.outcome, nil
		}
		if err := l.wait(ctx); err != nil {
			return Outcome{}, err
		}
	}
}

type loop struct {
	Config
	changer Changeable
	core    *core.Core
	outcome Outcome
	agenda

	lastEvent float64
	// idleCalls counts the calls that placed nothing since lastEvent.
	idleCalls int
}

// wait takes in the back end's next events, unless something else is due first.
func (l *loop) wait(ctx context.Context) error {
	deadline, err := l.deadline()
	if err != nil {
		return err
	}
	events, err := l.Backend.Wait(ctx, deadline)
	if err != nil {
		return err
	}
	for _, e := range events {
		if err := l.observe(e); err != nil {
			return err
		}
	}
	return l.core.Overdue(l.Backend.Now())
}

func (l *loop) observe(e core.Event) error {
	l.lastEvent, l.idleCalls = max(l.lastEvent, e.At), 0
	if err := l.core.Observe(e); err != nil {
		return err
	}
	if e.Kind == core.TaskEnded || e.Kind == core.MoveEnded {
		e.Job, l.lastWork = l.core.JobOf(e.Task), max(l.lastWork, e.At)
	}
	if len(l.Plan.Stages) > 1 && e.Kind == core.TaskEnded {
		l.releaseStages(e.Job)
	}
	if l.Trace != nil {
		l.Trace(e)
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
		l.outcome.Decisions = append(l.outcome.Decisions,
			Decision{At: now, Job: l.lastJob, Placements: len(decision.Placements), Took: time.Since(began)})
		if err := l.core.Accept(now, decision); err != nil {
			return l.Policy.Blame(err)
		}
		if len(decision.Placements) == 0 {
			l.idleCalls++
			return nil
		}
	}
}
