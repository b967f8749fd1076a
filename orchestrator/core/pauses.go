package core

import (
	"fmt"
	"math"
)

// notePause starts or ends a running task's wait for a paused link.
//
// The core cannot see whether the block has arrived already. If it has, the task
// ends within its time to compute, so the wait is counted from after that.
func (c *Core) notePause(id int, now float64) {
	t := &c.tasks[id]
	if t.Source == t.Node || !c.nodes[t.Source].up.paused() && !c.nodes[t.Node].down.paused() {
		delete(c.paused, id)
		return
	}
	if _, waits := c.paused[id]; !waits {
		seconds, _, _ := c.plan.Times(t.Job, t.Block.Index)
		c.paused[id] = now + seconds*c.nodes[t.Node].slots[t.Slot].slowdown + c.plan.Patience
	}
}

func (c *Core) reviewPauses(now float64) {
	for id, t := range c.underWay {
		if t.phase == running {
			c.notePause(id, now)
		}
	}
}

// longestPaused returns the task that will give up first, and when, or +Inf.
func (c *Core) longestPaused() (task int, giveUpAt float64) {
	task, giveUpAt = none, math.Inf(1)
	for id, at := range c.paused {
		if at < giveUpAt || at == giveUpAt && id < task {
			task, giveUpAt = id, at
		}
	}
	return task, giveUpAt
}

func (c *Core) describePause(t *Task) string {
	if source := &c.nodes[t.Source]; source.up.paused() {
		return fmt.Sprintf("the link from %s stays at a rate of zero", source.Name)
	}
	return fmt.Sprintf("the link to %s stays at a rate of zero", c.nodes[t.Node].Name)
}
