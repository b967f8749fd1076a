package explain

import (
	"container/heap"
	"maps"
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
	ends   [][][]float64
	coming endings
	// changed holds, by edge, the slots that the policy has not seen as they are now.
	changed map[int][]int
}

func newTimeline(edges []Edge) timeline {
	t := timeline{edges: edges, ends: make([][][]float64, len(edges)), changed: map[int][]int{}}
	for i, edge := range edges {
		t.ends[i] = make([][]float64, len(edge.Queues))
		for slot, queue := range edge.Queues {
			if queue > 0 {
				t.occupy(i, slot, queue)
			}
		}
	}
	clear(t.changed)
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
	t.changed[edge] = append(t.changed[edge], slot)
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
		t.changed[e.edge] = append(t.changed[e.edge], e.slot)
	}
	if math.IsInf(next, 1) {
		return policy.Update{}, false
	}
	t.now = next
	update := policy.Update{Now: next}
	for _, edge := range slices.Sorted(maps.Keys(t.changed)) {
		slices.Sort(t.changed[edge])
		update.Nodes = append(update.Nodes, t.view(edge, slices.Compact(t.changed[edge])))
	}
	t.changed = map[int][]int{}
	return update, true
}

// view shows some of an edge's slots, or all if slots is nil. It shows the link
// as idle, so that σ is the case's however a policy derives it.
func (t *timeline) view(edge int, slots []int) policy.NodeUpdate {
	count := len(slots)
	if slots == nil {
		count = len(t.ends[edge])
	}
	link := policy.Link{Rate: blockBytes / t.edges[edge].Transfer}
	node := policy.Node{
		Name: t.edges[edge].Name, Alive: true, Slowdown: t.edges[edge].Slowdown,
		Slots: make([]policy.Slot, count), Up: link, Down: link,
	}
	update := policy.NodeUpdate{Index: edge + 1, Node: node, SlotIndex: slots}
	for i := range count {
		if ends := t.ends[edge][update.IndexOf(i)]; len(ends) > 0 {
			update.Node.Slots[i] = policy.Slot{Tasks: len(ends), BusyUntil: ends[0], QueuedWork: ends[len(ends)-1] - ends[0]}
		}
	}
	return update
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
