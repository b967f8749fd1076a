package policy

import (
	"cmp"
	"slices"
)

// Apply brings the state up to date, and sets its Changes. The state shares the
// update's arrivals, outcomes and reducers' inputs from then on.
func (s *State) Apply(u Update) {
	s.Now = u.Now
	s.Arrivals = u.Arrivals
	s.Changes = Changes{Outcomes: u.Outcomes}
	s.applyNodes(u.Nodes)

	c := &s.Changes
	s.Tasks, c.Withdrawn = withdraw(s.Tasks, u.Withdrawn, u.Tasks)
	s.Tasks, c.Offered, c.Changed = merge(s.Tasks, u.Tasks)
	s.Reducers, c.WithdrawnReducers = withdraw(s.Reducers, u.Withdrawn, u.Reducers)
	s.Reducers, c.OfferedReducers, c.ChangedReducers = merge(s.Reducers, u.Reducers)
}

func (s *State) applyNodes(updates []NodeUpdate) {
	known := len(s.Nodes)
	s.Changes.Nodes = slices.Grow(s.Changes.Nodes, len(updates))
	for i := range updates {
		index := updates[i].Index
		if missing := index + 1 - len(s.Nodes); missing > 0 {
			s.Nodes = append(s.Nodes, make([]Node, missing)...)
		}
		before := s.Nodes[index]
		s.Nodes[index] = updates[i].appliedTo(&before)
		change := NodeChange{Node: index}
		if index < known {
			change = compareNodes(index, &before, &s.Nodes[index])
		}
		s.Changes.Nodes = append(s.Changes.Nodes, change)
	}
}

// appliedTo returns the whole node. It writes into the old one's slots.
func (u *NodeUpdate) appliedTo(old *Node) Node {
	n := u.Node
	n.Name = cmp.Or(n.Name, old.Name)
	n.Rack = cmp.Or(n.Rack, old.Rack)
	n.Up = cmp.Or(n.Up, old.Up)
	n.Down = cmp.Or(n.Down, old.Down)
	n.Slots = old.Slots
	for i, slot := range u.Node.Slots {
		if at := u.IndexOf(i); at < len(n.Slots) {
			n.Slots[at] = slot
		} else {
			n.Slots = append(n.Slots, slot)
		}
	}
	return n
}

// Remove takes the placed ones out of Tasks and Reducers. It skips those that are not there.
func (s *State) Remove(placed []Placement) {
	id := func(i int) int { return placed[i].Task }
	s.Tasks = drop(s.Tasks, len(placed), id)
	s.Reducers = drop(s.Reducers, len(placed), id)
}
