package policytest

import (
	"context"
	"slices"
	"sort"

	"rundata/orchestrator/core"
	"rundata/topologies"
	"rundata/workloads"
)

// validation is how many seconds a move takes after its task.
const validation = 1

// backend is an ideal cluster, in which every transfer has the links to itself.
// It only makes time pass for the policy: its job times would mean nothing.
type backend struct {
	nodes []topologies.Node
	// failEvery, unless zero, fails the first try of each task whose ID it divides.
	failEvery int

	now     float64
	pending []pending // the latest first
	failed  []int
}

// pending is an event to come, and the nodes that must stay up for it.
type pending struct {
	core.Event
	needs []int
}

func (b *backend) Now() float64 { return b.now }

func (b *backend) Launch(l core.Launch) error {
	node, source := b.nodes[l.Node], b.nodes[l.Source]
	end := core.Event{Kind: core.TaskEnded, Task: l.Task, Source: l.Source, Compute: l.Slowdown * float64(l.Bytes) / speed}
	transfer := 0.0
	if l.Source != l.Node {
		end.WANBytes, transfer = l.Bytes, float64(l.Bytes)/float64(min(node.Link.Down, source.Link.Up).Payload())
	}
	end.At = b.now + max(end.Compute, transfer)

	if b.failEvery > 0 && l.Task%b.failEvery == 0 && !slices.Contains(b.failed, l.Task) {
		b.failed, end.Error = append(b.failed, l.Task), "failed on purpose"
	} else if l.Keep {
		b.schedule(core.Event{Kind: core.MoveEnded, Task: l.Task, At: end.At + validation}, l.Source)
	}
	b.schedule(end, l.Source, l.Node)
	return nil
}

func (b *backend) Apply(e workloads.Event) error {
	switch e.Kind {
	case workloads.SetRate:
		b.nodes[e.Node].Link.Up, b.nodes[e.Node].Link.Down = e.Up, e.Down
	case workloads.Cut, workloads.Kill:
		b.takeDown(e.Node)
	case workloads.Restore, workloads.Restart:
		b.schedule(core.Event{Kind: core.NodeUp, At: b.now, Node: e.Node}, e.Node)
	case workloads.Slow, workloads.AddData, workloads.SwapPolicy:
	}
	return nil
}

// takeDown fails the tasks and moves that need an edge.
func (b *backend) takeDown(edge int) {
	const cause = "taken down on purpose"
	var lost []core.Event
	b.pending = slices.DeleteFunc(b.pending, func(p pending) bool {
		hit := slices.Contains(p.needs, edge)
		if hit && p.Kind != core.NodeUp {
			lost = append(lost, p.Event)
		}
		return hit
	})
	b.schedule(core.Event{Kind: core.NodeDown, At: b.now, Node: edge, Error: cause})
	// A task comes before its move, and has none if it fails.
	ended := map[int]bool{}
	for _, e := range slices.Backward(lost) {
		if !ended[e.Task] {
			ended[e.Task], e.At, e.Error = true, b.now, cause
			b.schedule(e)
		}
	}
}

func (b *backend) schedule(e core.Event, needs ...int) {
	at := sort.Search(len(b.pending), func(i int) bool { return b.pending[i].At <= e.At })
	b.pending = slices.Insert(b.pending, at, pending{e, needs})
}

func (b *backend) Wait(ctx context.Context, deadline float64) ([]core.Event, error) {
	var events []core.Event
	for last := len(b.pending) - 1; last >= 0 && b.pending[last].At <= deadline; last-- {
		deadline = b.pending[last].At
		events, b.pending = append(events, b.pending[last].Event), b.pending[:last]
	}
	b.now = max(b.now, deadline)
	return events, ctx.Err()
}
