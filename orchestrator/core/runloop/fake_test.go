package runloop

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sort"

	"rundata/orchestrator/core"
	"rundata/orchestrator/policy"
	"rundata/workloads"
)

// fakeBackend has a calendar and no network: a task takes its compute time
// wherever its block is. It refuses a launch that the cluster could not carry out.
type fakeBackend struct {
	plan workloads.Plan
	// lag is how long a move's validation, an edge's repair and the news of a failure take.
	lag func() float64
	// oversleep is how late Wait returns after a deadline.
	oversleep float64

	now      float64
	calendar []entry
	dead     map[core.NodeID]bool
	moved    map[core.BlockID]bool
	finished map[core.TaskID]int
	// outputs holds the size of those that exist, and tasks those that each stage has launched.
	outputs map[core.Output]int64
	tasks   map[workloads.StageKey]map[core.TaskID]bool
}

type entry struct {
	core.Event
	launch core.Launch
	// tooLate says that the task's output was lost before its end is reported.
	tooLate bool
}

func newFake(plan workloads.Plan) *fakeBackend {
	return &fakeBackend{
		plan: plan, lag: func() float64 { return 0 },
		dead: map[core.NodeID]bool{}, moved: map[core.BlockID]bool{}, finished: map[core.TaskID]int{},
		outputs: map[core.Output]int64{}, tasks: map[workloads.StageKey]map[core.TaskID]bool{},
	}
}

func (b *fakeBackend) Now() float64 { return b.now }

func (b *fakeBackend) add(e entry) {
	b.calendar = slices.Insert(b.calendar, sort.Search(len(b.calendar), func(i int) bool { return b.calendar[i].At > e.At }), e)
}

func (b *fakeBackend) Launch(l core.Launch) error {
	switch {
	case b.dead[l.Node] || slices.ContainsFunc(l.Inputs, func(in core.Input) bool { return b.dead[in.From] }):
		return errors.New("a task was launched on a dead edge, or reads from one")
	case slices.ContainsFunc(b.calendar, func(e entry) bool {
		holdsSlot := e.Kind == core.TaskEnded || e.Kind == core.FetchEnded
		return holdsSlot && (e.Task == l.Task || e.launch.Node == l.Node && e.launch.Slot == l.Slot)
	}):
		return errors.New("a task runs twice at once, or two share a slot")
	}
	stage := workloads.StageKey{Job: l.Spec.Job, Index: l.Spec.Index}
	if b.tasks[stage] == nil {
		b.tasks[stage] = map[core.TaskID]bool{}
	}
	b.tasks[stage][l.Task] = true

	if l.Part != nil {
		b.add(entry{Event: core.Event{Kind: core.FetchEnded, At: b.now + b.lag(), Task: l.Task}, launch: l})
		return b.checkPart(l)
	}
	holder := core.NodeID(b.plan.Sets[l.Block.Set].Blocks[l.Block.Index].Home)
	if b.moved[l.Block] {
		holder = policy.Datacenter
	}
	if l.Source() != holder {
		return errors.New("a task reads a block where it is not")
	}
	b.compute(l)
	return nil
}

func (b *fakeBackend) compute(l core.Launch) {
	b.add(entry{Event: core.Event{
		Kind: core.TaskEnded, At: b.now + l.Compute, Task: l.Task, Source: l.Source(), Compute: l.Compute,
		InputBytes: l.Bytes(), OutputBytes: l.OutputBytes,
	}, launch: l})
}

// checkPart wants a reducer to read its share of one existing output of each of its sources' tasks.
func (b *fakeBackend) checkPart(l core.Launch) error {
	unread := map[core.TaskID]bool{}
	for _, source := range l.Spec.Reduce.Reads {
		maps.Copy(unread, b.tasks[workloads.StageKey{Job: l.Spec.Job, Index: source}])
	}
	held := map[core.NodeID]int64{}
	for _, output := range l.Part.Outputs {
		bytes, exists := b.outputs[output]
		if !exists || !unread[output.Task] {
			return errors.New("a reducer reads an output that is gone, or twice")
		}
		delete(unread, output.Task)
		held[output.Node] += bytes
	}
	for _, in := range l.Inputs {
		if in.Bytes != l.Part.Of(held[in.From]) {
			return errors.New("a reducer's input is not its share")
		}
		delete(held, in.From)
	}
	if len(unread)+len(held) > 0 {
		return errors.New("a reducer misses an output")
	}
	return nil
}

func (b *fakeBackend) Apply(e workloads.Event) error {
	edge := core.NodeID(e.Node)
	switch e.Kind {
	case workloads.Cut, workloads.Kill:
		b.dead[edge] = true
		maps.DeleteFunc(b.outputs, func(output core.Output, _ int64) bool { return output.Node == edge })
		before := b.calendar
		b.calendar = nil
		b.add(entry{Event: core.Event{Kind: core.NodeDown, At: b.now, Node: edge, Error: "unplugged"}})
		for _, due := range before {
			if due.Kind == core.NodeUp && due.Node == edge {
				continue
			}
			b.add(b.interrupt(due, edge))
		}
	case workloads.Restore, workloads.Restart:
		b.add(entry{Event: core.Event{Kind: core.NodeUp, At: b.now + b.lag(), Node: edge}})
	default:
	}
	return nil
}

// interrupt fails what needs an edge. A task that is due this instant has ended, though nobody has heard.
func (b *fakeBackend) interrupt(due entry, edge core.NodeID) entry {
	fetched := due.launch.Part != nil && due.Kind == core.TaskEnded
	needs := due.launch.Node == edge || due.launch.ReadsFrom(edge) && !fetched
	if due.Kind == core.TaskEnded && due.At == b.now && due.launch.Spec.Output != nil && !due.launch.Keep {
		due.tooLate = due.tooLate || due.launch.Node == edge
		return due
	}
	if needs {
		due.At, due.Error = b.now+b.lag(), "unplugged"
		if due.Kind == core.FetchEnded {
			due.Kind = core.TaskEnded
		}
	}
	return due
}

func (b *fakeBackend) Wait(_ context.Context, deadline float64) ([]core.Event, error) {
	if len(b.calendar) == 0 || b.calendar[0].At > deadline {
		if math.IsInf(deadline, 1) {
			return nil, errors.New("the run hangs")
		}
		b.now = max(b.now, deadline+b.oversleep)
		return nil, nil
	}
	e := b.calendar[0]
	b.calendar, b.now = b.calendar[1:], max(b.now, e.At)
	switch {
	case e.Error != "":
	case e.Kind == core.NodeUp:
		b.dead[e.Node] = false
	case e.Kind == core.MoveEnded:
		b.moved[e.launch.Block] = true
	case e.Kind == core.FetchEnded:
		b.compute(e.launch)
	case e.Kind == core.TaskEnded:
		if !e.tooLate {
			b.outputs[core.Output{Task: e.Task, Node: e.launch.Node}] = e.OutputBytes
		}
		if b.finished[e.Task]++; e.launch.Keep {
			b.add(entry{Event: core.Event{Kind: core.MoveEnded, At: b.now + b.lag(), Task: e.Task}, launch: e.launch})
		}
	}
	return []core.Event{e.Event}, nil
}

// placing puts each task on the node that where names, if that is alive.
func placing(where func(policy.Task) int) Policy {
	return Direct(func(s *policy.State) (d policy.Decision, _ error) {
		for _, t := range s.Tasks {
			if node := where(t); s.Nodes[node].Alive {
				d.Placements = append(d.Placements, policy.Placement{Task: t.ID, Node: node, Slot: policy.AnySlot})
			}
		}
		return d, nil
	})
}
