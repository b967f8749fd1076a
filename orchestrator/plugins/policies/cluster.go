package policies

import (
	"slices"

	"rundata/orchestrator/policy"
)

// cluster is the state as it will be once this call's placements so far are
// carried out. It looks at a node only when asked about it, and stamps what it
// finds with the call's number, so that no call has to clear the whole cluster.
type cluster struct {
	state *policy.State
	call  int

	idleOf   []stamped[int]
	queuesOf []stamped[[]float64]
	sentBy   []stamped[int]
	// kept holds the blocks that this call sets moving.
	kept map[int]bool
	// siteOf is scratch space for sites, and all zero outside it.
	siteOf []int
}

type stamped[T any] struct {
	call  int
	value T
}

func (c *cluster) begin(s *policy.State) {
	c.state = s
	c.call++
	if nodes := len(s.Nodes); nodes > len(c.siteOf) {
		c.idleOf = make([]stamped[int], nodes)
		c.queuesOf = make([]stamped[[]float64], nodes)
		c.sentBy = make([]stamped[int], nodes)
		c.siteOf = make([]int, nodes)
	}
}

func (c *cluster) end() { c.state, c.kept = nil, nil }

func (c *cluster) home(t *policy.Task) int {
	if c.kept != nil && c.kept[t.Block] {
		return policy.Datacenter
	}
	return home(t)
}

// keep notes that a block is now on its way to the datacenter.
func (c *cluster) keep(block int) {
	if c.kept == nil {
		c.kept = map[int]bool{}
	}
	c.kept[block] = true
}

// idle counts the node's slots on which a task would start at once.
func (c *cluster) idle(node int) int {
	if c.idleOf[node].call != c.call {
		c.countIdle(node)
	}
	return c.idleOf[node].value
}

func (c *cluster) countIdle(node int) {
	n := &c.state.Nodes[node]
	idle := 0
	if n.Alive {
		for i := range n.Slots {
			if n.Slots[i].Tasks == 0 {
				idle++
			}
		}
	}
	c.idleOf[node] = stamped[int]{c.call, max(0, idle-n.Waiting)}
}

// start puts a task on one of the node's idle slots.
func (c *cluster) start(t *policy.Task, node int, reason string) policy.Placement {
	c.idleOf[node].value = c.idle(node) - 1
	if from := home(t); from != node {
		c.send(from)
	}
	return onAnySlot(t, node, reason)
}

// queues returns the work ahead on each of the node's slots (q_s). The caller
// adds to it what it places there.
func (c *cluster) queues(node int) []float64 {
	entry := &c.queuesOf[node]
	if entry.call == c.call {
		return entry.value
	}
	n := &c.state.Nodes[node]
	queues := slices.Grow(entry.value[:0], len(n.Slots))
	for _, slot := range n.Slots {
		ahead := 0.0
		if slot.Tasks > 0 {
			ahead = max(0, slot.BusyUntil-c.state.Now) + slot.QueuedWork
		}
		queues = append(queues, ahead)
	}
	spread(queues, n.Waiting, n.WaitingWork)
	*entry = stamped[[]float64]{c.call, queues}
	return queues
}

// spread adds tasks that each take the next free slot. Only their sum is
// known, so they count as equal.
func spread(queues []float64, tasks int, work float64) {
	if tasks == 0 || len(queues) == 0 {
		return
	}
	each := work / float64(tasks)
	for last := slices.Max(queues); tasks > 0; tasks-- {
		slot := nextFree(queues)
		if queues[slot]+each > last {
			break
		}
		queues[slot] += each
	}
	// The slots are now within one task of each other, and take the rest in turn.
	rounds := float64(tasks / len(queues))
	for slot := range queues {
		queues[slot] += rounds * each
	}
	for range tasks % len(queues) {
		queues[nextFree(queues)] += each
	}
}

// nextFree returns the slot with the least work ahead, the first of equals.
func nextFree(queues []float64) int {
	best := 0
	for slot, queue := range queues {
		if queue < queues[best] {
			best = slot
		}
	}
	return best
}

// send counts one more transfer out of the node.
func (c *cluster) send(node int) {
	c.sentBy[node] = stamped[int]{c.call, c.sent(node) + 1}
}

func (c *cluster) sent(node int) int {
	if c.sentBy[node].call != c.call {
		return 0
	}
	return c.sentBy[node].value
}

// transferTime (σ) is the time to send one of the edge's blocks with the
// bandwidth available now, when the job has blocks on so many edges.
func (c *cluster) transferTime(edge site, edges int) float64 {
	up := c.state.Nodes[edge.node].Up
	own := up.Rate / float64(1+up.Transfers+c.sent(edge.node))
	return edge.meanBytes() / min(own, c.state.Nodes[policy.Datacenter].Down.Rate/float64(edges))
}

// idleTransferTime is σ from the edge's stated rate alone.
func (c *cluster) idleTransferTime(edge site) float64 {
	return edge.meanBytes() / c.state.Nodes[edge.node].Up.Rate
}

func (s site) meanBytes() float64 { return float64(s.bytes) / float64(len(s.tasks)) }
