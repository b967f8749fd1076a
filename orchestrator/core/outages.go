package core

import (
	"errors"
	"fmt"
	"slices"
)

// maxSurprises is how many outages one task may meet beyond the scenario's own.
// A task that brings down its node would otherwise be tried for ever.
const maxSurprises = 10

// ErrUnreachable is wrapped by the error of a job that gave up on a block.
var ErrUnreachable = errors.New("cannot be reached")

// outages is the state of the edges that have gone down.
type outages struct {
	dead    int
	planned int // cuts and kills so far
	// stranded holds the tasks whose block is on a dead edge, longest waiting first.
	stranded []wait
}

type wait struct {
	task  int
	since float64
}

// Degraded reports whether any edge is down.
func (c *Core) Degraded() bool { return c.outages.dead > 0 }

// GiveUpAt is when a job will have waited too long for a block, or +Inf if none waits.
func (c *Core) GiveUpAt() float64 {
	_, at := c.longestPaused()
	if len(c.outages.stranded) == 0 {
		return at
	}
	return min(at, c.outages.stranded[0].since+c.plan.Patience)
}

// Overdue names the job that has waited too long by now, if one has. That ends the run.
func (c *Core) Overdue(now float64) error {
	if now < c.GiveUpAt() {
		return nil
	}
	if id, at := c.longestPaused(); now >= at {
		return c.giveUp(&c.tasks[id], c.describePause(&c.tasks[id]))
	}
	t := &c.tasks[c.outages.stranded[0].task]
	holder := &c.nodes[c.blockOf(t).at]
	return c.giveUp(t, fmt.Sprintf("its only copy is on %s (%s)", holder.Name, holder.cause))
}

func (c *Core) giveUp(t *Task, why string) error {
	return fmt.Errorf("%s gave up after %gs (give_up_after): block %d of %s %w, as %s",
		c.plan.JobName(t.Job), c.plan.Patience, t.Block.Index, c.plan.Sets[t.Block.Set].Name, ErrUnreachable, why)
}

// takeDown empties an edge's queues, and sets aside every task that needs its
// blocks. Running tasks keep their slots until the back end reports their end.
func (c *Core) takeDown(index int, now float64, cause string) {
	n := &c.nodes[index]
	if !n.dead {
		c.outages.dead++
	}
	n.dead, n.cause = true, cause
	c.announce(index)
	for id, t := range c.underWay {
		switch {
		case t.phase == running:
			t.cutOff = t.cutOff || t.Node == index || t.Source == index
		case t.phase != stranded && c.blockOf(t).at == index:
			c.recall(id)
			c.strand(id, now)
		case t.phase.inQueue() && t.Node == index:
			c.recall(id)
			c.offer(id)
		}
	}
}

// recall takes a task that has not started out of its queue, or from the policy.
func (c *Core) recall(id int) {
	t := &c.tasks[id]
	c.jobs[t.Job].Interrupted = true
	if t.phase == unplaced {
		c.unplaced--
		if t.shown {
			t.shown, c.news.withdrawn = false, append(c.news.withdrawn, id)
		}
		return
	}
	c.dequeue(id)
	c.startable.add(t.Node) // it may have held up its slot's queue
	c.news.chance = true
	if b := c.blockOf(t); b.carrier == id {
		b.carrier = none // and all who wait for the block are recalled too
	}
}

func (c *Core) strand(id int, now float64) {
	t := &c.tasks[id]
	t.phase, c.jobs[t.Job].Interrupted = stranded, true
	c.outages.stranded = append(c.outages.stranded, wait{id, now})
}

func (c *Core) bringUp(index int) {
	if n := &c.nodes[index]; n.dead {
		n.dead = false
		c.outages.dead--
		c.announce(index)
		c.rescue()
	}
}

// rescue offers the stranded tasks whose block can be reached again.
func (c *Core) rescue() {
	c.outages.stranded = slices.DeleteFunc(c.outages.stranded, func(w wait) bool {
		reachable := !c.nodes[c.blockOf(&c.tasks[w.task]).at].dead
		if reachable {
			c.offer(w.task)
		}
		return reachable
	})
}
