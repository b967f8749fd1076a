// Package core is the scheduler's state: queues, slots, and where every block is.
//
// It takes timestamped events ([Core.Observe]), says when the policy is to be
// asked ([Core.Question]), verifies the answer ([Core.Accept]) and returns the
// tasks to start ([Core.Dispatch]). It has no clock, goroutine, I/O or
// randomness, so the same calls always give the same run. Times are seconds
// and sizes are bytes, both at full scale.
//
// A job's ID is its index in the plan. Stages can arrive out of that order, so
// a policy knows each job by its place among the arrivals instead.
package core

import (
	"cmp"

	"rundata/orchestrator/policy"
	"rundata/topologies"
	"rundata/workloads"
)

// none stands for no task, node or slot.
const none = -1

// Core schedules one job sequence on one cluster.
type Core struct {
	plan       workloads.Plan
	nodes      []node
	blocks     []block
	firstBlock []int // of each data set
	added      []int // to each data set so far
	jobs       []Job
	arrived    []int // jobs in order of arrival, which is how a policy numbers them
	tasks      []Task
	moves      []Move
	estimators []estimator // of each workload
	boundless  bool        // the datacenter's slots never run out

	unplaced   int
	unfinished int // tasks of the jobs that have arrived
	active     int // running tasks and moves being validated
	startable  indexSet
	news       news
	launches   []Launch
	outages    outages
	// paused holds the running tasks that read over a paused link, with the time at which each gives up.
	paused map[int]float64
	oldest int // every earlier task is done
}

// New returns an idle cluster with every block on the edge where it was born.
func New(topology topologies.Topology, plan workloads.Plan) *Core {
	c := &Core{plan: plan, added: make([]int, len(plan.Sets)), jobs: make([]Job, len(plan.Jobs))}
	c.paused = map[int]float64{}
	for _, w := range plan.Workloads {
		c.estimators = append(c.estimators, estimator{statedSpeed: float64(w.Speed)})
	}
	for i, spec := range topology.Nodes {
		c.nodes = append(c.nodes, newNode(spec))
		c.news.nodes.add(i)
	}
	blocks := 0
	for _, set := range plan.Sets {
		blocks += len(set.Blocks)
	}
	c.blocks = make([]block, 0, blocks)
	for i, set := range plan.Sets {
		c.firstBlock = append(c.firstBlock, len(c.blocks))
		for j, b := range set.Blocks {
			c.blocks = append(c.blocks, block{BlockID: BlockID{Set: i, Index: j}, bytes: b.Bytes, at: b.Home, carrier: none})
		}
	}
	c.tasks = make([]Task, 0, CountTasks(plan))
	return c
}

// CountTasks is the number of tasks that a plan's jobs have, if each finds all the blocks that events add.
func CountTasks(plan workloads.Plan) int {
	tasks := 0
	for _, job := range plan.Jobs {
		tasks += tasksOf(plan, job, plan.Sets[job.Set].Added)
	}
	return tasks
}

// tasksOf takes a job that states no number of blocks to read its whole set.
func tasksOf(plan workloads.Plan, job workloads.Job, added int) int {
	set := &plan.Sets[job.Set]
	tasks := cmp.Or(job.Blocks, len(set.Blocks)-set.Added)
	if job.Grows {
		tasks += added
	}
	return tasks
}

// UnlimitDatacenter gives the datacenter a slot for every task, as the paper's model does.
func (c *Core) UnlimitDatacenter() { c.boundless = true }

// Settled reports whether every job that has arrived has ended and its moves are validated.
func (c *Core) Settled() bool { return c.unfinished == 0 && c.active == 0 }

// Stalled reports whether tasks are unplaced while the whole cluster is idle.
func (c *Core) Stalled() bool { return c.unplaced > 0 && c.active == 0 }

// Unplaced is the number of tasks that wait for the policy.
func (c *Core) Unplaced() int { return c.unplaced }

// History returns the record of the run so far. It is valid until the next call on c.
func (c *Core) History() History {
	return History{Jobs: c.jobs, Tasks: c.tasks, Moves: c.moves, Stages: len(c.plan.Stages)}
}

// JobOf returns the job that a task is part of.
func (c *Core) JobOf(task int) int { return c.tasks[task].Job }

// Ended reports whether all of a job's tasks are done, and when the last was.
func (c *Core) Ended(job int) (at float64, ended bool) {
	j := &c.jobs[job]
	return j.End, j.Tasks > 0 && j.unfinished == 0
}

// underWay yields the tasks that are not done, in order of ID.
func (c *Core) underWay(yield func(int, *Task) bool) {
	for c.oldest < len(c.tasks) && c.tasks[c.oldest].phase == done {
		c.oldest++
	}
	for id := c.oldest; id < len(c.tasks); id++ {
		if t := &c.tasks[id]; t.phase != done && !yield(id, t) {
			return
		}
	}
}

func (c *Core) blockOf(t *Task) *block { return &c.blocks[t.blockIndex] }

// indexSet is a set of small integers that remembers the order of insertion.
type indexSet struct {
	members []int
	has     []bool
}

func (s *indexSet) add(i int) {
	if i >= len(s.has) {
		s.has = append(s.has, make([]bool, i+1-len(s.has))...)
	}
	if !s.has[i] {
		s.has[i] = true
		s.members = append(s.members, i)
	}
}

// drain empties the set. The result is valid until the next add.
func (s *indexSet) drain() []int {
	members := s.members
	for _, i := range members {
		s.has[i] = false
	}
	s.members = members[:0]
	return members
}

const datacenter = policy.Datacenter
