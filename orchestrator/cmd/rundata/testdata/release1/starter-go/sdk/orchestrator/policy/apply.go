package policy

import (
	"cmp"
	"slices"
	"sort"
)

// Apply brings the state up to date. The state shares the update's arrivals from then on.
func (s *State) Apply(u Update) {
	s.Now, s.Arrivals = u.Now, u.Arrivals
	for i := range u.Nodes {
		changed := &u.Nodes[i]
		if missing := changed.Index + 1 - len(s.Nodes); missing > 0 {
			s.Nodes = append(s.Nodes, make([]Node, missing)...)
		}
		s.Nodes[changed.Index].apply(changed)
	}
	s.drop(len(u.Withdrawn), func(i int) int { return u.Withdrawn[i] })
	s.merge(u.Tasks)
}

func (n *Node) apply(u *NodeUpdate) {
	slots := n.Slots
	for i, slot := range u.Node.Slots {
		if at := u.IndexOf(i); at < len(slots) {
			slots[at] = slot
		} else {
			slots = append(slots, slot)
		}
	}
	name, rack := cmp.Or(u.Node.Name, n.Name), cmp.Or(u.Node.Rack, n.Rack)
	up, down := cmp.Or(u.Node.Up, n.Up), cmp.Or(u.Node.Down, n.Down)
	*n = u.Node
	n.Name, n.Rack, n.Slots, n.Up, n.Down = name, rack, slots, up, down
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
		} else {
			inserted = append(inserted, tasks[0])
		}
		tasks = tasks[1:]
	}
	end := len(s.Tasks)
	s.Tasks = append(s.Tasks, inserted...)
	for i, task := range slices.Backward(inserted) {
		at, _ := search(s.Tasks[:end], task.ID)
		copy(s.Tasks[at+i+1:], s.Tasks[at:end])
		s.Tasks[at+i], end = task, at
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
