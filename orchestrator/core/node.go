package core

import (
	"cmp"
	"container/heap"
	"slices"

	"rundata/orchestrator/policy"
	"rundata/topologies"
)

// node is a machine's slots, queues and link.
type node struct {
	topologies.Node
	slots []slot
	idle  []int // slots that run nothing; the last is taken first
	line  line  // tasks that take any slot
	freed bool  // a task ended since the last dispatch
	dead  bool
	// changed holds the slots that the policy has not seen as they are.
	changed []int
	// It has seen the name and rack, and the links as they are.
	introduced, linksSeen bool

	named       int // tasks queued for one slot
	waiting     int // tasks that take any slot, held ones too
	waitingWork float64
	up, down    link
	cause       string // why it is dead
}

type slot struct {
	running    bool
	changed    bool
	busyUntil  float64
	slowdown   float64 // of the task that runs or ran last
	queue      []int
	queuedWork float64
}

func newNode(spec topologies.Node) node {
	n := node{Node: spec}
	n.up.setRate(spec.Link.Up, 0)
	n.down.setRate(spec.Link.Down, 0)
	n.grow(spec.Cores)
	return n
}

// grow adds idle slots until the node has so many.
func (n *node) grow(slots int) {
	for i := slots - 1; i >= len(n.slots); i-- {
		n.idle = append(n.idle, i)
	}
	for len(n.slots) < slots {
		n.slots = append(n.slots, slot{})
		n.edit(len(n.slots) - 1)
	}
}

// edit returns a slot that is about to change.
func (n *node) edit(i int) *slot {
	s := &n.slots[i]
	if !s.changed {
		s.changed, n.changed = true, append(n.changed, i)
	}
	return s
}

// view is the node as a policy sees it, with the given slots.
func (n *node) view(slots []policy.Slot) policy.Node {
	return policy.Node{
		Name: n.Name, Rack: n.Rack, Alive: !n.dead, Slowdown: n.Slowdown,
		Slots: slots, Waiting: n.waiting, WaitingWork: n.waitingWork, Up: n.up.Link, Down: n.down.Link,
	}
}

func (s *slot) view() policy.Slot {
	view := policy.Slot{Tasks: len(s.queue), BusyUntil: s.busyUntil, QueuedWork: s.queuedWork}
	if s.running {
		view.Tasks++
	}
	return view
}

// enqueue puts a placed task in its node's or its slot's queue.
func (c *Core) enqueue(id int) {
	t := &c.tasks[id]
	n := &c.nodes[t.Node]
	t.phase = queued
	if t.Slot == none {
		n.waiting++
		n.waitingWork += t.Estimate * n.Slowdown
		c.lineUp(id)
	} else {
		s := n.edit(t.Slot)
		n.named++
		s.queue = append(s.queue, id)
		s.queuedWork += t.Estimate * n.Slowdown
	}
	c.rebook(id)
	c.startable.add(t.Node)
	c.news.nodes.add(t.Node)
}

// dequeue undoes enqueue.
func (c *Core) dequeue(id int) {
	t := &c.tasks[id]
	n := &c.nodes[t.Node]
	if t.Slot == none {
		t.ticket++
		n.waiting--
		n.waitingWork = remainder(n.waitingWork, t.Estimate*n.Slowdown, n.waiting)
	} else {
		s := n.edit(t.Slot)
		n.named--
		s.queue = without(s.queue, id)
		s.queuedWork = remainder(s.queuedWork, t.Estimate*n.Slowdown, len(s.queue))
	}
	c.unbook(t)
	c.news.nodes.add(t.Node)
}

// remainder subtracts work from a queue, which rounding must not leave with any when it is empty.
func remainder(total, work float64, tasksLeft int) float64 {
	if tasksLeft == 0 {
		return 0
	}
	return total - work
}

func without(ids []int, id int) []int {
	i := slices.Index(ids, id)
	if i == 0 {
		return ids[1:]
	}
	return slices.Delete(ids, i, i+1)
}

// route is the way from a block to the node that reads it.
type route struct{ from, to int }

// lineUp gives a task its place among those that take any slot: jobs in order
// and, within a job, the blocks that are here and then each edge's in turn.
func (c *Core) lineUp(id int) {
	t := &c.tasks[id]
	t.phase = queued
	job := &c.jobs[t.Job]
	place := place{job: job.Order, source: c.blockOf(t).at, task: id, ticket: t.ticket}
	if place.source != t.Node {
		if job.turns == nil {
			job.turns = map[route]int{}
		}
		job.turns[route{place.source, t.Node}]++
		place.turn = job.turns[route{place.source, t.Node}]
	}
	heap.Push(&c.nodes[t.Node].line, place)
}

type place struct{ job, turn, source, task, ticket int }

// line is a heap of places.
type line []place

func (l line) Len() int      { return len(l) }
func (l line) Swap(i, j int) { l[i], l[j] = l[j], l[i] }
func (l line) Less(i, j int) bool {
	a, b := &l[i], &l[j]
	return cmp.Or(a.job-b.job, a.turn-b.turn, a.source-b.source, a.task-b.task) < 0
}
func (l *line) Push(p any) { *l = append(*l, p.(place)) }
func (l *line) Pop() any {
	*l = (*l)[:len(*l)-1]
	return nil // callers read the head first
}
