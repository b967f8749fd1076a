package headroom

import (
	"slices"
	"sort"

	"rundata/orchestrator/policy"
)

// catchUp admits the jobs that are new. If the cluster is no longer the one that
// the older jobs were planned for, which is rare, it admits them again first.
func (s *scheduler) catchUp() {
	tasks := s.state.Tasks
	old := sort.Search(len(tasks), func(i int) bool { return tasks[i].Job >= s.nextJob })
	if old != s.unplaced || s.outdated() {
		s.jobs, s.edges, s.followers, s.unplaced = nil, nil, nil, 0
		clear(s.edgeAt)
		for job := range byJob(tasks[:old]) {
			s.admit(job, false)
		}
	}
	s.datacenterRate, s.stayers = s.datacenter.node.Down.Rate, s.stayers[:0]
	for job := range byJob(tasks[old:]) {
		s.history.record(&job[0], s.state)
		s.nextJob = job[0].Job + 1
		s.admit(job, true)
	}
}

// outdated finds the changes that the number of unplaced tasks may not show. As
// many tasks can come back as are withdrawn, and headroom+ moves blocks unasked.
func (s *scheduler) outdated() bool {
	changed := func(e *edge) bool {
		node := &s.state.Nodes[e.node]
		return !node.Alive || node.Slowdown != e.slowdown || node.Up.Rate != e.rate
	}
	withdrawn := func(t task) bool { return s.find(t) == nil }
	moving := func(t task) bool {
		found := s.find(t)
		return found != nil && found.Moving
	}
	return s.datacenter.node.Down.Rate != s.datacenterRate || slices.ContainsFunc(s.edges, changed) ||
		slices.ContainsFunc(s.followers, withdrawn) || slices.ContainsFunc(s.stayers, moving)
}

// find returns a task as the state has it, or nil.
func (s *scheduler) find(t task) *policy.Task {
	i, found := slices.BinarySearchFunc(s.state.Tasks, t.id, func(t policy.Task, id int) int { return t.ID - id })
	if !found {
		return nil
	}
	return &s.state.Tasks[i]
}
