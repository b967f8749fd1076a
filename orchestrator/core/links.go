package core

import "rundata/orchestrator/policy"

// onLinks changes both links of a route.
func (c *Core) onLinks(r route, change func(*policy.Link)) {
	change(&c.nodes[r.from].up)
	change(&c.nodes[r.to].down)
	c.nodes[r.from].linksSeen, c.nodes[r.to].linksSeen = false, false
	c.news.nodes.add(r.from)
	c.news.nodes.add(r.to)
}

// rebook counts a queued task's block as waiting on the links that it will cross.
func (c *Core) rebook(id int) {
	t := &c.tasks[id]
	c.unbook(t)
	if c.needsFetch(id) {
		t.booked = c.blockOf(t).at
		c.onLinks(route{t.booked, t.Node}, func(l *policy.Link) { l.WaitingBytes += t.Bytes })
	}
}

func (c *Core) unbook(t *Task) {
	if t.booked != none {
		c.onLinks(route{t.booked, t.Node}, func(l *policy.Link) { l.WaitingBytes -= t.Bytes })
		t.booked = none
	}
}

func (c *Core) startTransfer(t *Task) {
	c.onLinks(route{t.Source, t.Node}, func(l *policy.Link) {
		l.Transfers++
		l.BusyUntil = max(l.BusyUntil, t.Start) + float64(t.Bytes)/l.Rate
	})
}

func (c *Core) endTransfer(t *Task) {
	c.onLinks(route{t.Source, t.Node}, func(l *policy.Link) {
		if l.Transfers--; l.Transfers == 0 {
			l.BusyUntil = 0
		}
	})
}
