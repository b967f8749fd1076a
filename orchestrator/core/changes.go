package core

import "rundata/workloads"

// change takes in a timed event. An edge is down from the moment of its cut or
// kill, but up only once the back end says so.
func (c *Core) change(e workloads.Event, now float64) {
	n := &c.nodes[e.Node]
	switch e.Kind {
	case workloads.SetRate:
		wasPaused := n.up.paused() || n.down.paused()
		n.up.setRate(e.Up, now)
		n.down.setRate(e.Down, now)
		if wasPaused || n.up.paused() || n.down.paused() {
			c.reviewPauses(now)
		}
		n.linksSeen = false
		c.announce(e.Node)
	case workloads.Slow:
		n.setSlowdown(e.Slowdown)
		c.announce(e.Node)
	case workloads.Cut, workloads.Kill:
		c.outages.planned++
		c.takeDown(e.Node, now, "the scenario's "+string(e.Kind))
	case workloads.AddData:
		c.added[e.Set] += e.Blocks
	case workloads.SwapPolicy:
		c.reintroduce()
	case workloads.Restore, workloads.Restart:
	}
}

// announce has the policy look at a node that has changed, if any task waits for it.
func (c *Core) announce(node int) {
	c.news.nodes.add(node)
	c.news.chance = true
}

// setSlowdown applies to the tasks that have not started.
func (n *node) setSlowdown(slowdown float64) {
	factor := slowdown / n.Slowdown
	n.Slowdown = slowdown
	n.waitingWork *= factor
	for i := range n.slots {
		n.edit(i).queuedWork *= factor
	}
}

// reintroduce makes the next update a first one, for a policy that knows nothing.
func (c *Core) reintroduce() {
	c.news.nodes.drain()
	for index := range c.nodes {
		n := &c.nodes[index]
		n.introduced, n.linksSeen, n.changed = false, false, n.changed[:0]
		for i := range n.slots {
			n.slots[i].changed, n.changed = true, append(n.changed, i)
		}
		c.news.nodes.add(index)
	}
	c.news.withdrawn, c.news.wakeAt = nil, 0
	for id, t := range c.underWay {
		if t.shown {
			t.shown, c.jobs[t.Job].Interrupted = false, true
			c.news.tasks.add(id)
		}
	}
}
