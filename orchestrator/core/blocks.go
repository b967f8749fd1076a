package core

import "slices"

type dataSet struct {
	// first is the index of its first block among all.
	first int
	// added counts the blocks that events have added so far.
	added int
}

// block is where a block's copies are, and who is waiting for it.
type block struct {
	bytes    int64
	accesses int
	copies   []NodeID
	// wanted holds the tasks that are to read it and have not started.
	wanted []TaskID
	// carrier is the one task that is to bring the block to its own node, from
	// its placement until its move is validated, or none. Once it has started,
	// origin is the copy that it reads.
	carrier TaskID
	origin  NodeID
}

// addBlocks takes in those of the plan's sets that are new.
func (c *Core) addBlocks() {
	total, fresh := len(c.blocks), c.plan.Sets[len(c.sets):]
	for _, set := range fresh {
		c.sets = append(c.sets, dataSet{first: total})
		total += len(set.Blocks)
	}
	c.blocks = slices.Grow(c.blocks, total-len(c.blocks))
	for _, set := range fresh {
		for _, b := range set.Blocks {
			c.blocks = append(c.blocks, block{
				bytes: b.Bytes, accesses: b.Accesses, copies: c.copies.clone(NodeID(b.Home)), carrier: none,
			})
		}
	}
}

// blockNumber is what a policy knows a block by.
func (c *Core) blockNumber(id BlockID) int { return c.sets[id.Set].first + id.Index }

func (c *Core) block(id BlockID) *block { return &c.blocks[c.blockNumber(id)] }

func (b *block) isOn(node NodeID) bool { return slices.Contains(b.copies, node) }

// bestCopy is the reader's own copy, or else the first on a live node, or else the first.
func (c *Core) bestCopy(b *block, reader NodeID) NodeID {
	if b.isOn(reader) {
		return reader
	}
	for _, node := range b.copies {
		if !c.nodes[node].dead {
			return node
		}
	}
	return b.copies[0]
}

func (c *Core) reachable(b *block) bool { return !c.nodes[c.bestCopy(b, none)].dead }

// locate has a placed task read the copy that is best for it now.
func (c *Core) locate(t *Task) {
	if !t.Reduces() {
		t.Inputs[0].From = c.bestCopy(c.block(t.Block), t.Node)
	}
}

// refresh brings a task that has not started up to date with where its block is.
func (c *Core) refresh(id TaskID) {
	switch state := c.task(id).state; {
	case state == unplaced:
		c.show(id)
	case state.inQueue():
		c.rebook(id)
	}
}
