package core

import (
	"fmt"

	"rundata/orchestrator/policy"
)

// maxFailures is how often one task may fail before the run does.
const maxFailures = 3

// Kind says what an [Event] reports.
type Kind string

// The kinds of event.
const (
	JobArrived Kind = "job_arrived"
	TaskEnded  Kind = "task_ended"
	// MoveEnded follows the successful end of every task launched with Keep.
	MoveEnded Kind = "move_ended"
)

// Event is something that happened in the cluster. Jobs arrive in the plan's order.
type Event struct {
	Kind Kind    `json:"kind"`
	At   float64 `json:"at_s"`
	// Task is 0 for an arrival.
	Task int `json:"task"`
	// Error is why the task or the move failed.
	Error string `json:"error,omitempty"`

	// Source, Compute and WANBytes are those of [Task], as measured.
	Source   int     `json:"source"`
	Compute  float64 `json:"compute_s,omitempty"`
	WANBytes int64   `json:"wan_bytes,omitempty"`
}

// Observe takes in one event. An error ends the run.
func (c *Core) Observe(e Event) error {
	switch {
	case e.Kind == JobArrived && len(c.jobs) < len(c.plan.Jobs):
		c.arrive(e.At)
	case e.Kind == TaskEnded && c.inPhase(e.Task, running):
		return c.endTask(e)
	case e.Kind == MoveEnded && c.inPhase(e.Task, done) && c.blockOf(&c.tasks[e.Task]).carrier == e.Task:
		c.endMove(e)
	default:
		return fmt.Errorf("unexpected event %+v", e)
	}
	return nil
}

func (c *Core) inPhase(id int, p phase) bool {
	return id >= 0 && id < len(c.tasks) && c.tasks[id].phase == p
}

func (c *Core) arrive(at float64) {
	id := len(c.jobs)
	set := c.plan.Jobs[id].Set
	count := tasksOf(c.plan, c.plan.Jobs[id])
	c.jobs = append(c.jobs, Job{Set: set, FirstTask: len(c.tasks), Tasks: count, Arrival: at, unfinished: count})
	c.news.arrivals = append(c.news.arrivals, policy.Arrival{Job: id, At: at})
	c.unfinished += count
	if c.boundless {
		c.nodes[datacenter].grow(c.unfinished)
		c.news.nodes.add(datacenter)
	}
	for i := range count {
		index := c.firstBlock[set] + i
		b := &c.blocks[index]
		_, estimate, drawn := c.plan.Times(id, i)
		if !drawn {
			estimate = c.estimator.estimate(b.bytes)
		}
		c.tasks = append(c.tasks, Task{
			Job: id, Block: b.BlockID, Bytes: b.bytes, Estimate: estimate,
			Accesses: b.accesses, blockIndex: index, booked: none,
		})
		b.accesses++
		c.offer(len(c.tasks) - 1)
	}
}

// offer puts a task before the policy.
func (c *Core) offer(id int) {
	t := &c.tasks[id]
	t.phase = unplaced
	b := c.blockOf(t)
	b.wanted = append(b.wanted, id)
	c.unplaced++
	c.news.tasks.add(id)
}

func (c *Core) endTask(e Event) error {
	t := &c.tasks[e.Task]
	c.vacate(t)
	if e.Error != "" {
		return c.failTask(e)
	}
	t.phase, t.End, t.Source, t.Compute = done, e.At, e.Source, e.Compute
	c.estimator.learn(t.Bytes, e.Compute, c.nodes[t.Node].Slowdown)
	if t.Keep {
		c.active++ // until the move is validated
	}
	c.countWAN(t, e.WANBytes)

	job := &c.jobs[t.Job]
	if t.Source != t.Node {
		job.RemoteEnd = max(job.RemoteEnd, e.At)
	}
	job.End = max(job.End, e.At)
	c.unfinished--
	if job.unfinished--; job.unfinished == 0 {
		job.turns = nil
	}
	return nil
}

func (c *Core) failTask(e Event) error {
	t := &c.tasks[e.Task]
	c.countWAN(t, e.WANBytes)
	if t.Failures++; t.Failures == maxFailures {
		return fmt.Errorf("task %d of job %d failed %d times, last on %s: %s",
			e.Task, t.Job, t.Failures, c.nodes[t.Node].Name, e.Error)
	}
	c.offer(e.Task)
	if t.Keep {
		c.endCarry(c.blockOf(t))
	}
	return nil
}

func (c *Core) countWAN(t *Task, bytes int64) {
	t.WANBytes += bytes
	c.jobs[t.Job].WANBytes += bytes
}
