package core

import (
	"fmt"
	"math"
	"slices"

	"rundata/orchestrator/policy"
)

// news is what the policy has not been told yet.
type news struct {
	nodes     indexSet
	tasks     indexSet
	arrivals  []policy.Arrival
	withdrawn []int
	// chance says that a slot has fallen idle or the cluster has changed, so waiting tasks may find a place.
	chance bool
	wakeAt float64

	// The last update lends its memory to the next.
	last        policy.Update
	slots       []policy.Slot
	slotNumbers []int
}

// WakeAt is when the policy asked to be called, or +Inf.
func (c *Core) WakeAt() float64 {
	if c.news.wakeAt == 0 {
		return math.Inf(1)
	}
	return c.news.wakeAt
}

// Question returns the update to send, if a call to the policy is due. Dispatch
// first, so that slots with a queue are not shown as idle. The update is valid
// until the next question.
func (c *Core) Question(now float64) (policy.Update, bool) {
	update := policy.Update{Now: now, Arrivals: c.news.arrivals, Withdrawn: c.news.withdrawn}
	changed := c.news.tasks.drain()
	slices.Sort(changed)
	update.Tasks = c.news.last.Tasks[:0]
	for _, id := range changed {
		if t := &c.tasks[id]; t.phase == unplaced {
			t.shown = true
			update.Tasks = append(update.Tasks, c.viewOf(id))
		}
	}
	chance := c.news.chance && c.unplaced > 0
	c.news.chance = false
	if len(update.Tasks) == 0 && !chance && now < c.WakeAt() {
		return policy.Update{}, false
	}
	c.news.arrivals, c.news.withdrawn = nil, nil
	update.Nodes = c.changedNodes()
	c.news.last = update
	return update, true
}

// changedNodes leaves out what the policy has seen. It cuts every node's slots
// from the same two arrays, to spare the processor's cache in a large cluster.
func (c *Core) changedNodes() []policy.NodeUpdate {
	updates, slots, numbers := c.news.last.Nodes[:0], c.news.slots[:0], c.news.slotNumbers[:0]
	for _, index := range c.news.nodes.drain() {
		n, first := &c.nodes[index], len(slots)
		for _, i := range n.changed {
			n.slots[i].changed = false
			slots, numbers = append(slots, n.slots[i].view()), append(numbers, i)
		}
		view := n.view(slots[first:])
		if n.introduced {
			view.Name, view.Rack = "", ""
		}
		if n.linksSeen {
			view.Up, view.Down = policy.Link{}, policy.Link{}
		}
		n.changed, n.introduced, n.linksSeen = n.changed[:0], true, true
		updates = append(updates, policy.NodeUpdate{Index: index, Node: view, SlotIndex: numbers[first:]})
	}
	c.news.slots, c.news.slotNumbers = slots, numbers
	return updates
}

func (c *Core) viewOf(id int) policy.Task {
	t := &c.tasks[id]
	b := c.blockOf(t)
	return policy.Task{
		ID: id, Job: c.jobs[t.Job].Order, Estimate: t.Estimate, Block: t.blockIndex, DataSet: b.Set,
		Bytes: t.Bytes, At: b.at, Moving: b.carrier != none, Accesses: t.Accesses,
	}
}

// Accept verifies and carries out the answer to the question asked at now. An
// error is the policy's fault, and ends the run.
func (c *Core) Accept(now float64, d policy.Decision) error {
	if d.WakeAt != 0 && !(d.WakeAt > now) { // written so that NaN fails
		return fmt.Errorf("asked at %g s to be woken at %g s, which is not later", now, d.WakeAt)
	}
	c.news.wakeAt = d.WakeAt
	for _, p := range d.Placements {
		if err := c.verify(p); err != nil {
			return err
		}
		c.place(p, now)
	}
	for _, f := range d.Figures {
		if err := c.record(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *Core) verify(p policy.Placement) error {
	switch {
	case p.Task < 0 || p.Task >= len(c.tasks):
		return fmt.Errorf("placed unknown task %d", p.Task)
	case c.tasks[p.Task].phase == stranded:
		return fmt.Errorf("placed task %d, which is withdrawn while %s is down", p.Task, c.nodes[c.blockOf(&c.tasks[p.Task]).at].Name)
	case c.tasks[p.Task].phase != unplaced:
		return fmt.Errorf("placed task %d twice", p.Task)
	case p.Node < 0 || p.Node >= len(c.nodes):
		return fmt.Errorf("placed task %d on unknown node %d; the nodes are 0 to %d", p.Task, p.Node, len(c.nodes)-1)
	}
	n := &c.nodes[p.Node]
	switch {
	case n.dead:
		return fmt.Errorf("placed task %d on %s, which is not alive", p.Task, n.Name)
	case p.Slot < policy.AnySlot || p.Slot >= len(n.slots):
		return fmt.Errorf("placed task %d on unknown slot %d of %s; its slots are 0 to %d", p.Task, p.Slot, n.Name, len(n.slots)-1)
	case p.Keep && p.Node != datacenter:
		return fmt.Errorf("asked %s to keep the block of task %d; only the datacenter keeps blocks", n.Name, p.Task)
	}
	return nil
}

func (c *Core) place(p policy.Placement, now float64) {
	t := &c.tasks[p.Task]
	t.Node, t.Slot, t.Keep, t.Reason, t.Placed = p.Node, p.Slot, p.Keep, p.Reason, now
	t.shown = false
	c.unplaced--
	c.enqueue(p.Task)
	if b := c.blockOf(t); p.Keep && b.at != datacenter && b.carrier == none {
		c.setCarrier(b, p.Task)
	}
}

func (c *Core) record(f policy.Figure) error {
	switch {
	case f.Job < 0 || f.Job >= len(c.arrived):
		return fmt.Errorf("gave figure %q for unknown job %d", f.Name, f.Job)
	case f.Name == "":
		return fmt.Errorf("gave a figure with no name for job %d", f.Job)
	case math.IsNaN(f.Value) || math.IsInf(f.Value, 0):
		return fmt.Errorf("gave figure %q the value %g; figures must be finite", f.Name, f.Value)
	case f.PerTask:
		return nil
	}
	job := &c.jobs[c.arrived[f.Job]]
	job.Figures = append(slices.DeleteFunc(job.Figures, func(old policy.Figure) bool { return old.Name == f.Name }), f)
	return nil
}
