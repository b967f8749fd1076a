package policy

import (
	"cmp"
	"slices"
	"sort"
)

// Apply brings the state up to date, and sets its Changes. The state shares the
// update's arrivals and outcomes from then on.
func (s *State) Apply(u Update) {
	s.Now = u.Now
	s.Arrivals = u.Arrivals
	s.Changes = Changes{Outcomes: u.Outcomes}
	s.applyNodes(u.Nodes)
	s.withdraw(u.Withdrawn, u.Tasks)
	s.merge(u.Tasks)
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

// withdraw takes tasks out, but for those that the same update offers again.
// To the policy those never left, and count as changed.
func (s *State) withdraw(ids []int, offered []Task) {
	if len(ids) == 0 {
		return
	}
	var gone []Task
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		at, found := search(s.Tasks, id)
		if _, back := search(offered, id); found && !back {
			gone = append(gone, s.Tasks[at])
		}
	}
	s.drop(len(gone), func(i int) int { return gone[i].ID })
	s.Changes.Withdrawn = gone
}

// Remove takes the placed tasks out of Tasks. It skips those that are not there.
func (s *State) Remove(placed []Placement) {
	s.drop(len(placed), func(i int) int { return placed[i].Task })
}

// search returns where the task is in tasks, or where it belongs.
func search(tasks []Task, id int) (int, bool) {
	at := sort.Search(len(tasks), func(i int) bool { return tasks[i].ID >= id })
	return at, at < len(tasks) && tasks[at].ID == id
}

// merge replaces the tasks that are known and inserts the rest, moving each
// waiting task at most once.
func (s *State) merge(tasks []Task) {
	var inserted []Task
	for len(tasks) > 0 && len(s.Tasks) > 0 && tasks[0].ID <= s.Tasks[len(s.Tasks)-1].ID {
		if at, found := search(s.Tasks, tasks[0].ID); found {
			s.Tasks[at] = tasks[0]
			s.Changes.Changed = append(s.Changes.Changed, tasks[0])
		} else {
			inserted = append(inserted, tasks[0])
		}
		tasks = tasks[1:]
	}
	s.Changes.Offered = slices.Concat(inserted, tasks)

	// What is left of tasks comes after all that wait. The others go in from the back.
	end := len(s.Tasks)
	s.Tasks = append(s.Tasks, inserted...)
	for i, task := range slices.Backward(inserted) {
		at, _ := search(s.Tasks[:end], task.ID)
		copy(s.Tasks[at+i+1:], s.Tasks[at:end])
		s.Tasks[at+i] = task
		end = at
	}
	s.Tasks = append(s.Tasks, tasks...)
}

// drop closes the gaps from the nearer end, so that placing the oldest tasks
// costs nothing however many wait behind them.
func (s *State) drop(count int, id func(int) int) {
	gaps := make([]int, 0, 64)
	for i := range count {
		if at, found := search(s.Tasks, id(i)); found {
			gaps = append(gaps, at)
		}
	}
	if len(gaps) == 0 {
		return
	}
	slices.Sort(gaps)
	gaps = slices.Compact(gaps)

	switch {
	case len(gaps) == len(s.Tasks):
		s.Tasks = s.Tasks[:0]
	case gaps[len(gaps)-1] < len(s.Tasks)-gaps[0]:
		for i, gap := range slices.Backward(gaps) {
			start := 0
			if i > 0 {
				start = gaps[i-1] + 1
			}
			copy(s.Tasks[start+len(gaps)-i:], s.Tasks[start:gap])
		}
		s.Tasks = s.Tasks[len(gaps):]
	default:
		for i, gap := range gaps {
			end := len(s.Tasks)
			if i+1 < len(gaps) {
				end = gaps[i+1]
			}
			copy(s.Tasks[gap-i:], s.Tasks[gap+1:end])
		}
		s.Tasks = s.Tasks[:len(s.Tasks)-len(gaps)]
	}
}
