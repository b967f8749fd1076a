package core

import (
	"rundata/orchestrator/policy"
	"rundata/topologies"
)

// link is a rate limit in one direction, and the load that the core has put on it.
// The back end shares it among transfers. The core only keeps the tally that policies see.
type link struct {
	policy.Link
	// node is the one that it leads from if outward, and otherwise to.
	node    NodeID
	outward bool
	// busySince is when its backlog last grew from nothing. No byte of an earlier transfer is in it.
	busySince float64
}

// ends identifies a path.
type ends struct{ from, to NodeID }

func (c *Core) addLink(node NodeID, outward bool, rate topologies.Rate) LinkID {
	l := link{node: node, outward: outward}
	l.setRate(rate, 0)
	c.links = append(c.links, l)
	return LinkID(len(c.links) - 1)
}

// path lists the links from one node to another, which are none within a node.
// Only this function knows that the network is a star. The result is valid until the next call.
func (c *Core) path(from, to NodeID) []LinkID {
	if from == to {
		return nil
	}
	c.lastPath = append(c.lastPath[:0], c.nodes[from].up, c.nodes[to].down)
	return c.lastPath
}

// editLink returns a link that is about to change.
func (c *Core) editLink(id LinkID) *link {
	l := &c.links[id]
	c.nodes[l.node].linksSeen = false
	c.unseen.nodes.add(l.node)
	return l
}

// editLinksOf changes each link that each of a task's inputs crosses.
func (c *Core) editLinksOf(t *Task, change func(*link, Input)) {
	for _, in := range t.Inputs {
		for _, id := range c.path(in.From, t.Node) {
			change(c.editLink(id), in)
		}
	}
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

// rebook counts a queued task's inputs as waiting on the links that they will cross.
func (c *Core) rebook(id TaskID) {
	t := c.task(id)
	c.unbook(t)
	c.locate(t)
	if !c.carriedFor(id) {
		t.booked = true
		c.editLinksOf(t, func(l *link, in Input) { l.WaitingBytes += in.Bytes })
	}
}

func (c *Core) unbook(t *Task) {
	if t.booked {
		t.booked = false
		c.editLinksOf(t, func(l *link, in Input) { l.WaitingBytes -= in.Bytes })
	}
}

func (c *Core) startTransfers(t *Task) {
	c.editLinksOf(t, func(l *link, in Input) {
		l.Transfers++
		if l.BusyUntil <= t.Start {
			l.busySince = t.Start
		}
		l.BusyUntil = max(l.BusyUntil, t.Start) + float64(in.Bytes)/l.Rate
	})
}

func (c *Core) endTransfers(t *Task) {
	c.editLinksOf(t, func(l *link, _ Input) {
		l.Transfers--
		if l.Transfers == 0 {
			l.BusyUntil = 0
		}
	})
}

// abortTransfers takes the bytes that a failed task never read out of its links'
// backlogs. Only their total is known, so each input is taken to be as far along.
func (c *Core) abortTransfers(t *Task, read int64, now float64) {
	remote := t.remoteBytes(t.Node)
	c.editLinksOf(t, func(l *link, in Input) {
		if read < remote && l.BusyUntil > now && t.Start >= l.busySince {
			unread := float64(remote-read) * (float64(in.Bytes) / float64(remote))
			l.BusyUntil = max(now, l.BusyUntil-unread/l.Rate)
		}
	})
}
