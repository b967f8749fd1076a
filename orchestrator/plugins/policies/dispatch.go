package policies

import (
	"maps"
	"slices"
	"sort"

	"rundata/orchestrator/policy"
)

// dispatcher holds tasks back until their node has an idle slot, so that a later
// stage can pass an earlier one. The host's own queues serve stages in order of arrival.
//
// A call looks only at the stages and nodes that have changed.
type dispatcher struct {
	// stages holds those with tasks that have not started, by job.
	stages map[int]*heldStage
	// waiting holds, for each node, the stages that have tasks for it.
	waiting [][]*heldStage
	// touched lists the nodes where a task may start in this call.
	touched []int
}

// heldStage is a stage's unplaced tasks, each with the node that it is meant for.
type heldStage struct {
	job int
	// queues holds each node's tasks in the order that they are to start, and none that is empty.
	queues map[int]*heldQueue
	// work is the sum of the queues'.
	work float64
	// rank orders the stages, the least first. What it measures is up to the policy.
	rank float64
}

type heldQueue struct {
	tasks []heldTask
	work  float64
}

type heldTask struct {
	id       int
	estimate float64
	reason   string
}

// outdated returns, in order, the jobs whose plans no longer hold, and forgets those plans.
func (d *dispatcher) outdated(s *policy.State) []int {
	first := d.stages == nil
	if first {
		d.stages, d.waiting = map[int]*heldStage{}, make([][]*heldStage, len(s.Nodes))
	}
	c := &s.Changes
	tasks := [][]policy.Task{c.Offered, c.Changed, c.Withdrawn}
	reducers := [][]policy.Reducer{c.OfferedReducers, c.ChangedReducers, c.WithdrawnReducers}
	if first || slices.ContainsFunc(c.Nodes, upsetsPlans) {
		tasks, reducers = append(tasks, s.Tasks), append(reducers, s.Reducers)
	}
	jobs := map[int]bool{}
	for _, list := range tasks {
		for job := range policy.ByJob(list) {
			jobs[job[0].Job] = true
		}
	}
	for _, list := range reducers {
		for job := range policy.ByJob(list) {
			jobs[job[0].Job] = true
		}
	}
	for job := range jobs {
		if stage := d.stages[job]; stage != nil {
			for node := range stage.queues {
				d.dropQueue(stage, node)
			}
		}
	}
	return slices.Sorted(maps.Keys(jobs))
}

func upsetsPlans(change policy.NodeChange) bool {
	return change != policy.NodeChange{Node: change.Node}
}

func (d *dispatcher) dropQueue(stage *heldStage, node int) {
	d.waiting[node] = slices.DeleteFunc(d.waiting[node], func(s *heldStage) bool { return s == stage })
	delete(stage.queues, node)
	if len(stage.queues) == 0 {
		delete(d.stages, stage.job)
	}
}

// hold adds a task to the end of its job's queue for a node.
func (d *dispatcher) hold(job, node int, task heldTask) {
	stage := d.stages[job]
	if stage == nil {
		stage = &heldStage{job: job, queues: map[int]*heldQueue{}}
		d.stages[job] = stage
	}
	queue := stage.queues[node]
	if queue == nil {
		queue = &heldQueue{}
		stage.queues[node] = queue
		d.waiting[node] = append(d.waiting[node], stage)
		d.touched = append(d.touched, node)
	}
	queue.tasks = append(queue.tasks, task)
	queue.work += task.estimate
	stage.work += task.estimate
}

// start fills idle slots, each from the first stage in the given order that has a task for its node.
func (d *dispatcher) start(s *policy.State, order func(a, b *heldStage) int) (placed []policy.Placement) {
	for _, change := range s.Changes.Nodes {
		d.touched = append(d.touched, change.Node)
	}
	slices.Sort(d.touched)
	for _, node := range slices.Compact(d.touched) {
		for idle := s.Nodes[node].SpareSlots(); idle > 0 && len(d.waiting[node]) > 0; idle-- {
			task := d.take(slices.MinFunc(d.waiting[node], order), node)
			placed = append(placed, policy.Place(task.id, node, task.reason))
		}
	}
	d.touched = d.touched[:0]
	return placed
}

func (d *dispatcher) take(stage *heldStage, node int) heldTask {
	queue := stage.queues[node]
	task := queue.tasks[0]
	queue.tasks = queue.tasks[1:]
	queue.work -= task.estimate
	stage.work -= task.estimate
	if len(queue.tasks) == 0 {
		d.dropQueue(stage, node)
	}
	return task
}

// readableTasks returns a copy of those of a job's unplaced tasks that can run now.
func readableTasks(s *policy.State, job int) (tasks []policy.Task) {
	first := sort.Search(len(s.Tasks), func(i int) bool { return s.Tasks[i].Job >= job })
	for i := first; i < len(s.Tasks) && s.Tasks[i].Job == job; i++ {
		if readable(s, s.Tasks[i].LocalNode()) {
			tasks = append(tasks, s.Tasks[i])
		}
	}
	return tasks
}

func reducersOf(s *policy.State, job int) []policy.Reducer {
	from := func(job int) int {
		return sort.Search(len(s.Reducers), func(i int) bool { return s.Reducers[i].Job >= job })
	}
	return s.Reducers[from(job):from(job+1)]
}
