package policytest

import (
	"context"
	"slices"
	"sort"

	"rundata/orchestrator/core"
	"rundata/topologies"
)

// validation is how many seconds a move takes after its task.
const validation = 1

// backend is an ideal cluster, in which every transfer has the links to itself.
// It only makes time pass for the policy: its job times would mean nothing.
type backend struct {
	topology topologies.Topology
	// failEvery, unless zero, fails the first try of each task whose ID it divides.
	failEvery int

	now     float64
	pending []core.Event // the latest first
	failed  []int
}

func (b *backend) Now() float64 { return b.now }

func (b *backend) Launch(l core.Launch) error {
	node, source := b.topology.Nodes[l.Node], b.topology.Nodes[l.Source]
	end := core.Event{Kind: core.TaskEnded, Task: l.Task, Source: l.Source, Compute: node.Slowdown * float64(l.Bytes) / speed}
	transfer := 0.0
	if l.Source != l.Node {
		end.WANBytes, transfer = l.Bytes, float64(l.Bytes)/float64(min(node.Link.Down, source.Link.Up).Payload())
	}
	end.At = b.now + max(end.Compute, transfer)

	if b.failEvery > 0 && l.Task%b.failEvery == 0 && !slices.Contains(b.failed, l.Task) {
		b.failed, end.Error = append(b.failed, l.Task), "failed on purpose"
	} else if l.Keep {
		b.schedule(core.Event{Kind: core.MoveEnded, Task: l.Task, At: end.At + validation})
	}
	b.schedule(end)
	return nil
}

func (b *backend) schedule(e core.Event) {
	at := sort.Search(len(b.pending), func(i int) bool { return b.pending[i].At <= e.At })
	b.pending = slices.Insert(b.pending, at, e)
}

func (b *backend) Wait(ctx context.Context, deadline float64) ([]core.Event, error) {
	var events []core.Event
	for last := len(b.pending) - 1; last >= 0 && b.pending[last].At <= deadline; last-- {
		deadline = b.pending[last].At
		events, b.pending = append(events, b.pending[last]), b.pending[:last]
	}
	b.now = max(b.now, deadline)
	return events, ctx.Err()
}
