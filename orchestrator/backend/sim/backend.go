package sim

import (
	"context"
	"fmt"
	"math"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/policy"
	"rundata/topologies"
	"rundata/workloads"
)

const (
	batchSize = api.BatchSize
	// tieWindow is the seconds within which events count as simultaneous.
	tieWindow = 1e-6
	// tieKey keeps the draws that order ties apart from those of policies.
	tieKey = -1
)

var never = math.Inf(1)

// network carries blocks to the tasks that read them.
type network interface {
	send(now float64, t *task)
	// next is when the next block will have arrived if nothing more is sent, or never.
	next() float64
	// deliver moves on to that time, and says whose block it is and when that task ends.
	deliver() (t *task, end float64)
	setRates(now float64, node core.NodeID, up, down topologies.Rate)
	// sever drops the transfers from and to a node, and notes what each task misses.
	sever(now float64, node core.NodeID) []*task
}

// task is a launch on its way through the network and then the calendar.
type task struct {
	id    core.TaskID
	stage core.StageID
	ends
	bytes int64
	keep  bool
	// compute is its time on its slot if the block were there.
	compute float64
	// computed is the earliest that it could have read the block, given how that has arrived so far.
	computed float64
	// started is when its transfer began, and missing the bytes that a pause or an outage has kept from it.
	started, missing float64
	// It is next reported as kind, at due.
	kind core.Kind
	due  float64
	member[*task]
}

// speed is the bytes a second that the task reads.
func (t *task) speed() float64 { return float64(t.bytes) / t.compute }

func (e ends) touches(node core.NodeID) bool { return e.from == node || e.to == node }

// report is the task's next event.
func (t *task) report(now float64) core.Event {
	event := core.Event{Kind: t.kind, At: now, Task: t.id}
	if t.kind == core.TaskEnded {
		event.Source, event.Compute = t.from, t.compute
		if t.from != t.to {
			event.WANBytes = t.bytes - int64(math.Round(t.missing))
		}
	}
	return event
}

// backend is a simulated cluster.
type backend struct {
	scenario workloads.Scenario
	network  network

	now      float64
	calendar queue[*task]
	// reports holds what timed events have caused, until the next Wait.
	reports []core.Event
	event   [1]core.Event
	spare   []*task
}

// New returns an idle cluster. Of the scenario it takes the topology, the model, the seed and the time of a move.
func New(scenario workloads.Scenario) runloop.Backend {
	if scenario.Model == workloads.Paper {
		return &backend{scenario: scenario, network: newReserved(scenario.Topology)}
	}
	return &backend{scenario: scenario, network: newFluid(scenario.Topology)}
}

func (b *backend) Now() float64 { return b.now }

func (b *backend) Launch(l core.Launch) error {
	if !(l.Compute > 0 && l.Compute < never) {
		return fmt.Errorf("simulate task %d: it would take %g s", l.Task, l.Compute)
	}
	t := b.newTask()
	*t = task{
		id: l.Task, stage: l.Stage, ends: ends{l.Source(), l.Node}, bytes: l.Bytes(), keep: l.Keep,
		compute: l.Compute, started: b.now, kind: core.TaskEnded, member: member[*task]{value: t},
	}
	if t.from == t.to {
		b.schedule(t, core.TaskEnded, b.now+t.compute)
	} else {
		b.network.send(b.now, t)
	}
	return nil
}

func (b *backend) newTask() *task {
	if len(b.spare) == 0 {
		return new(task)
	}
	t := b.spare[len(b.spare)-1]
	b.spare = b.spare[:len(b.spare)-1]
	return t
}

// schedule puts simultaneous events in an order that the seed decides, and after
// any timer. On containers they come one by one, in an order that noise decides.
func (b *backend) schedule(t *task, kind core.Kind, due float64) {
	t.kind, t.due = kind, due
	b.calendar.set(&t.member, due+tieWindow*policy.Draw(b.scenario.Seed, tieKey, int(t.id)))
}

// Wait returns events that are valid until the next call.
func (b *backend) Wait(ctx context.Context, deadline float64) ([]core.Event, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if reports := b.reports; len(reports) > 0 {
		b.reports = nil
		return reports, nil
	}
	b.deliverUntil(deadline)
	if b.calendar.least() >= deadline {
		b.now = max(b.now, deadline)
		return nil, nil
	}

	t := b.calendar[0].value
	b.now = max(b.now, t.due)
	b.event[0] = t.report(b.now)
	if t.kind == core.TaskEnded && t.keep {
		b.schedule(t, core.MoveEnded, b.now+moveTime(b.scenario, t.bytes).Seconds())
	} else {
		b.calendar.remove(&t.member)
		b.spare = append(b.spare, t)
	}
	return b.event[:], nil
}

// deliverUntil moves the tasks whose blocks arrive into the calendar. It stops at
// the deadline or the calendar's first event, since either may start more transfers.
func (b *backend) deliverUntil(deadline float64) {
	for {
		arrival := b.network.next()
		if arrival == never || arrival > min(deadline, b.calendar.least()) {
			return
		}
		t, end := b.network.deliver()
		b.now = max(b.now, arrival)
		b.schedule(t, core.TaskEnded, end)
	}
}
