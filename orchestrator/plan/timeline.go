package plan

import (
	"container/heap"
	"math"
	"slices"

	"rundata/orchestrator/policy"
)

// blockBytes is the size that policies are shown. A case has only times.
const blockBytes = 128 << 20

// timeline follows the edges' slots through time, for the policies that wait for idle ones.
type timeline struct {
	edges []Edge
	now   float64
	// ends holds, for each edge and slot, when each of its unfinished tasks ends.
	ends    [][][]float64
	coming  endings
	changed []int
}

func newTimeline(edges []Edge) timeline {
	t := timeline{edges: edges, ends: make([][][]float64, len(edges))}
	for i, edge := range edges {
		t.ends[i] = make([][]float64, len(edge.Queues))
		for slot, queue := range edge.Queues {
			if queue > 0 {
				t.occupy(i, slot, queue)
			}
		}
	}
	t.changed = nil
	return t
}

// occupy queues work on a slot, or on the edge's next free one, and returns the slot.
func (t *timeline) occupy(edge, slot int, work float64) int {
	slots := t.ends[edge]
	if slot == policy.AnySlot {
		slot = 0
		for s := range slots {
			if t.freeAt(slots[s]) < t.freeAt(slots[slot]) {
				slot = s
			}
		}
	}
	end := t.freeAt(slots[slot]) + work
	slots[slot] = append(slots[slot], end)
	heap.Push(&t.coming, ending{end, edge, slot})
	t.changed = append(t.changed, edge)
	return slot
}

func (t *timeline) freeAt(ends []float64) float64 {
	if len(ends) == 0 {
		return t.now
	}
	return ends[len(ends)-1]
}

// advance goes on to the next call: when a slot falls idle, or at wakeAt
// unless that is 0. It returns false if neither will happen.
func (t *timeline) advance(wakeAt float64) (policy.Update, bool) {
	next := wakeAt
	if wakeAt == 0 {
		next = math.Inf(1)
	}
	for len(t.coming) > 0 && t.coming[0].at <= next {
		e := heap.Pop(&t.coming).(ending)
		ends := &t.ends[e.edge][e.slot]
		if *ends = (*ends)[1:]; len(*ends) == 0 {
			next = e.at
		}
		t.changed = append(t.changed, e.edge)
	}
	if math.IsInf(next, 1) {
		return policy.Update{}, false
	}
	t.now = next
	update := policy.Update{Now: next}
	slices.Sort(t.changed)
	for _, edge := range slices.Compact(t.changed) {
		update.Nodes = append(update.Nodes, t.view(edge))
	}
	t.changed = nil
	return update, true
}

// view shows an edge's link as idle, so that σ is the case's however a policy derives it.
func (t *timeline) view(edge int) policy.NodeUpdate {
	link := policy.Link{Rate: blockBytes / t.edges[edge].Transfer}
	node := policy.Node{
		Name: t.edges[edge].Name, Alive: true, Slowdown: t.edges[edge].Slowdown,
		Slots: make([]policy.Slot, len(t.ends[edge])), Up: link, Down: link,
	}
	for slot, ends := range t.ends[edge] {
		if len(ends) > 0 {
			node.Slots[slot] = policy.Slot{Tasks: len(ends), BusyUntil: ends[0], QueuedWork: ends[len(ends)-1] - ends[0]}
		}
	}
	return policy.NodeUpdate{Index: edge + 1, Node: node}
}

type ending struct {
	at         float64
	edge, slot int
}

// endings is a heap, the earliest first.
type endings []ending

func (h endings) Len() int           { return len(h) }
func (h endings) Less(i, j int) bool { return h[i].at < h[j].at }
func (h endings) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *endings) Push(e any)        { *h = append(*h, e.(ending)) }
func (h *endings) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
