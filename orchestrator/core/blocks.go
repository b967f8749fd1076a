package core

// block is where a block is, and who is waiting for it.
type block struct {
	BlockID
	bytes    int64
	at       int
	accesses int
	// carrier is the one task that is to bring the block to the datacenter,
	// from its placement until its move is validated, or none.
	carrier int
	wanted  []int // tasks that have not started
}

// needsFetch reports whether a placed task would read its block over the WAN.
func (c *Core) needsFetch(id int) bool {
	t := &c.tasks[id]
	b := c.blockOf(t)
	carriedByAnother := t.Node == datacenter && b.carrier != none && b.carrier != id
	return t.Node != b.at && !carriedByAnother
}

// mustWait reports whether a task's block is crossing to it with another task.
// Waiting is what makes a moved block cross the WAN once. A carrier that has
// not started holds nobody up: whoever starts first takes over from it.
func (c *Core) mustWait(id int) bool {
	t := &c.tasks[id]
	carrier := c.blockOf(t).carrier
	return t.Node == datacenter && carrier != none && c.tasks[carrier].phase >= running
}

// setCarrier records who brings a block over, and what that changes for the
// other tasks that want it.
func (c *Core) setCarrier(b *block, carrier int) {
	b.carrier = carrier
	for _, id := range b.wanted {
		if phase := c.tasks[id].phase; phase == unplaced {
			c.news.tasks.add(id)
		} else if phase.inQueue() {
			c.rebook(id)
		}
	}
}

func (c *Core) endMove(e Event) {
	t := &c.tasks[e.Task]
	b := c.blockOf(t)
	c.active--
	c.moves = append(c.moves, Move{Block: b.BlockID, Task: e.Task, From: b.at, Fetched: t.End, End: e.At, Error: e.Error})
	if e.Error == "" {
		from := b.at
		b.at = datacenter
		c.follow(b, from)
		c.rescue()
	}
	c.endCarry(b)
}

// follow sends the tasks that were queued beside a block after it. They were
// put there to read it locally, and would otherwise drag it back over the WAN.
func (c *Core) follow(b *block, from int) {
	for _, id := range b.wanted {
		if t := &c.tasks[id]; t.phase == queued && t.Node == from {
			c.dequeue(id)
			t.Node, t.Slot, t.Reason = datacenter, none, "followed its block"
			c.enqueue(id)
		}
	}
}

// endCarry releases the tasks that waited for a block. If it did not arrive,
// the next of them that is to keep it tries again.
func (c *Core) endCarry(b *block) {
	next := none
	for _, id := range b.wanted {
		t := &c.tasks[id]
		if !t.phase.inQueue() || t.Node != datacenter {
			continue
		}
		if t.phase == held {
			c.lineUp(id)
		}
		if next == none && t.Keep && b.at != datacenter {
			next = id
		}
	}
	c.startable.add(datacenter)
	c.setCarrier(b, next)
}
