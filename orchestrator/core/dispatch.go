package core

import (
	"container/heap"
	"slices"
)

// Launch tells a back end to start a task.
type Launch struct {
	Task, Job  int
	Block      BlockID
	Bytes      int64
	Node, Slot int
	// Source is the node that holds the block.
	Source int
	// Slowdown is the node's as the task starts.
	Slowdown float64
	// Keep asks for the fetched bytes to become the block's one copy.
	Keep bool
}

// Dispatch starts a queued task on every idle slot that has one. The result is
// valid until the next call.
func (c *Core) Dispatch(now float64) []Launch {
	launches := c.launches[:0]
	for _, index := range c.startable.drain() {
		n := &c.nodes[index]
		for i := len(n.idle) - 1; i >= 0 && n.named+len(n.line) > 0; i-- {
			slot := n.idle[i]
			if id := c.nextFor(n, slot); id != none {
				n.idle = slices.Delete(n.idle, i, i+1)
				launches = append(launches, c.start(id, slot, now))
			}
		}
		if n.freed && len(n.idle) > 0 {
			c.news.chance = true
		}
		n.freed = false
	}
	c.launches = launches
	return launches
}

// nextFor picks between the heads of a slot's own queue and of the node's line, earlier job first.
func (c *Core) nextFor(n *node, slot int) int {
	open := c.headOfLine(n)
	queue := n.slots[slot].queue
	if len(queue) == 0 || c.mustWait(queue[0]) || (open != none && c.orderOf(open) < c.orderOf(queue[0])) {
		return open
	}
	return queue[0]
}

func (c *Core) orderOf(task int) int { return c.jobs[c.tasks[task].Job].Order }

// headOfLine returns the first task in line that can start. It drops stale
// places and sets aside the tasks whose block is on its way.
func (c *Core) headOfLine(n *node) int {
	for len(n.line) > 0 {
		head := n.line[0]
		if t := &c.tasks[head.task]; t.ticket == head.ticket {
			if !c.mustWait(head.task) {
				return head.task
			}
			t.phase = held
		}
		heap.Pop(&n.line)
	}
	return none
}

func (c *Core) start(id, slot int, now float64) Launch {
	c.dequeue(id)
	t := &c.tasks[id]
	b := c.blockOf(t)
	b.wanted = without(b.wanted, id)
	t.phase, t.Slot, t.Source, t.Start, t.cutOff = running, slot, b.at, now, false
	t.Keep = t.Node == datacenter && b.carrier != none
	if t.Keep && b.carrier != id {
		c.setCarrier(b, id)
	}
	if t.Source != t.Node {
		c.startTransfer(t)
	}
	n := &c.nodes[t.Node]
	s := n.edit(slot)
	s.running, s.busyUntil, s.slowdown = true, now+t.Estimate*n.Slowdown, n.Slowdown
	c.notePause(id, now)
	c.active++
	return Launch{
		Task: id, Job: t.Job, Block: t.Block, Bytes: t.Bytes,
		Node: t.Node, Slot: slot, Source: t.Source, Slowdown: n.Slowdown, Keep: t.Keep,
	}
}

// vacate frees what a running task held.
func (c *Core) vacate(t *Task) {
	n := &c.nodes[t.Node]
	s := n.edit(t.Slot)
	s.running, s.busyUntil = false, 0
	n.idle = append(n.idle, t.Slot)
	n.freed = true
	if t.Source != t.Node {
		c.endTransfer(t)
	}
	c.active--
	c.startable.add(t.Node)
	c.news.nodes.add(t.Node)
}
