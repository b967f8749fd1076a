package core

import "rundata/workloads"

// change takes in a timed event. An edge is down from the moment of its cut or
// kill, but up only once the back end says so.
func (c *Core) change(e workloads.Event, now float64) {
	node := NodeID(e.Node)
	switch e.Kind {
	case workloads.SetRate:
		up, down := c.editLink(c.nodes[node].up), c.editLink(c.nodes[node].down)
		wasPaused := up.paused() || down.paused()
		up.setRate(e.Up, now)
		down.setRate(e.Down, now)
		if wasPaused || up.paused() || down.paused() {
			c.reviewPauses(now)
		}
		c.announce(node)
	case workloads.Slow:
		c.nodes[node].setSlowdown(e.Slowdown)
		c.announce(node)
	case workloads.Cut, workloads.Kill:
		c.outages.planned++
		c.takeDown(node, now, "the scenario's "+string(e.Kind))
	case workloads.AddData:
		c.sets[e.Set].added += e.Blocks
	case workloads.SwapPolicy:
		c.swapPolicy(now)
	case workloads.Restore, workloads.Restart:
	}
}
