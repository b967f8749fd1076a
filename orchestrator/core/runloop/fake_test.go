package runloop

import (
	"context"
	"errors"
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
}

type entry struct {
	core.Event
	launch core.Launch
}

func newFake(plan workloads.Plan) *fakeBackend {
	return &fakeBackend{
		plan: plan, lag: func() float64 { return 0 },
		dead: map[core.NodeID]bool{}, moved: map[core.BlockID]bool{}, finished: map[core.TaskID]int{},
	}
}

func (b *fakeBackend) Now() float64 { return b.now }

func (b *fakeBackend) add(e entry) {
	b.calendar = slices.Insert(b.calendar, sort.Search(len(b.calendar), func(i int) bool { return b.calendar[i].At > e.At }), e)
}

func (b *fakeBackend) Launch(l core.Launch) error {
	holder := core.NodeID(b.plan.Sets[l.Block.Set].Blocks[l.Block.Index].Home)
	if b.moved[l.Block] {
		holder = policy.Datacenter
	}
	switch {
	case b.dead[l.Node] || b.dead[l.Source()]:
		return errors.New("a task was launched on a dead edge, or reads from one")
	case l.Source() != holder:
		return errors.New("a task reads a block where it is not")
	case slices.ContainsFunc(b.calendar, func(e entry) bool {
		return e.Kind == core.TaskEnded && (e.Task == l.Task || e.launch.Node == l.Node && e.launch.Slot == l.Slot)
	}):
		return errors.New("a task runs twice at once, or two share a slot")
	}
	b.add(entry{core.Event{Kind: core.TaskEnded, At: b.now + l.Compute, Task: l.Task, Source: l.Source(), Compute: l.Compute}, l})
	return nil
}

func (b *fakeBackend) Apply(e workloads.Event) error {
	edge := core.NodeID(e.Node)
	switch e.Kind {
	case workloads.Cut, workloads.Kill:
		b.dead[edge] = true
		before := b.calendar
		b.calendar = nil
		b.add(entry{Event: core.Event{Kind: core.NodeDown, At: b.now, Node: edge, Error: "unplugged"}})
		for _, due := range before {
			if due.Kind == core.NodeUp && due.Node == edge {
				continue
			}
			if due.launch.Node == edge || due.launch.ReadsFrom(edge) {
				due.At, due.Error = b.now+b.lag(), "unplugged"
			}
			b.add(due)
		}
	case workloads.Restore, workloads.Restart:
		b.add(entry{Event: core.Event{Kind: core.NodeUp, At: b.now + b.lag(), Node: edge}})
	default:
	}
	return nil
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
	case e.Kind == core.TaskEnded:
		if b.finished[e.Task]++; e.launch.Keep {
			b.add(entry{core.Event{Kind: core.MoveEnded, At: b.now + b.lag(), Task: e.Task}, e.launch})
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
