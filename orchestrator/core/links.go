package core

import (
	"rundata/orchestrator/policy"
	"rundata/topologies"
)

// link is one direction of a node's link.
type link struct {
	policy.Link
	// busySince is when its backlog last grew from nothing. No byte of an earlier transfer is in it.
	busySince float64
}

func (l *link) paused() bool { return l.Rate == float64(topologies.Paused.Payload()) }

// setRate has what is still to cross the link do so at the new rate.
func (l *link) setRate(rate topologies.Rate, now float64) {
	payload := float64(rate.Payload())
	if l.BusyUntil > now {
		l.BusyUntil = now + (l.BusyUntil-now)*l.Rate/payload
	}
	l.Rate = payload
}

// onLinks changes both links of a route.
func (c *Core) onLinks(r route, change func(*link)) {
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
		c.onLinks(route{t.booked, t.Node}, func(l *link) { l.WaitingBytes += t.Bytes })
	}
}

func (c *Core) unbook(t *Task) {
	if t.booked != none {
		c.onLinks(route{t.booked, t.Node}, func(l *link) { l.WaitingBytes -= t.Bytes })
		t.booked = none
	}
}

func (c *Core) startTransfer(t *Task) {
	c.onLinks(route{t.Source, t.Node}, func(l *link) {
		l.Transfers++
		if l.BusyUntil <= t.Start {
			l.busySince = t.Start
		}
		l.BusyUntil = max(l.BusyUntil, t.Start) + float64(t.Bytes)/l.Rate
	})
}

func (c *Core) endTransfer(t *Task) {
	c.onLinks(route{t.Source, t.Node}, func(l *link) {
		if l.Transfers--; l.Transfers == 0 {
			l.BusyUntil = 0
		}
	})
}

// abortTransfer takes the bytes that a failed task never read out of its links' backlogs.
func (c *Core) abortTransfer(t *Task, unread int64, now float64) {
	c.onLinks(route{t.Source, t.Node}, func(l *link) {
		if l.BusyUntil > now && t.Start >= l.busySince {
			l.BusyUntil = max(now, l.BusyUntil-float64(unread)/l.Rate)
		}
	})
}
