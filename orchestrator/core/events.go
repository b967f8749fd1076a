package core

import (
	"fmt"

	"rundata/orchestrator/policy"
	"rundata/workloads"
)

// maxFailures is how often one task may fail before the run does.
const maxFailures = 3

// Kind says what an [Event] reports.
type Kind string

// The kinds of event.
const (
	JobArrived Kind = "job_arrived"
	// TaskEnded follows every launch, once.
	TaskEnded Kind = "task_ended"
	// MoveEnded follows the successful end of every task launched with Keep.
	MoveEnded Kind = "move_ended"
	// NodeDown comes before the failures that it causes. It may be repeated.
	NodeDown Kind = "node_down"
	// NodeUp says that a node can run tasks and serve its blocks again.
	NodeUp Kind = "node_up"
	// Changed is one of the scenario's timed events.
	Changed Kind = "changed"
)

// Event is something that happened in the cluster.
type Event struct {
	Kind Kind    `json:"kind"`
	At   float64 `json:"at_s"`
	// Job and Task are 0 where the kind has none. A back end need not give a task's job.
	Job  int `json:"job"`
	Task int `json:"task"`
	// Node is the one that went down or came up.
	Node int `json:"node,omitempty"`
	// Change is set for [Changed].
	Change *workloads.Event `json:"change,omitempty"`
	// Error is why the task or the move failed, or the node went down.
	Error string `json:"error,omitempty"`

	// Source, Compute and WANBytes are those of [Task], as measured.
	Source   int     `json:"source"`
	Compute  float64 `json:"compute_s,omitempty"`
	WANBytes int64   `json:"wan_bytes,omitempty"`
}

// Observe takes in one event. An error ends the run.
func (c *Core) Observe(e Event) error {
	switch {
	case e.Kind == JobArrived && e.Job >= 0 && e.Job < len(c.jobs) && c.jobs[e.Job].Tasks == 0:
		c.arrive(e.Job, e.At)
	case e.Kind == TaskEnded && c.inPhase(e.Task, running):
		return c.endTask(e)
	case e.Kind == MoveEnded && c.inPhase(e.Task, done) && c.blockOf(&c.tasks[e.Task]).carrier == e.Task:
		c.endMove(e)
	case e.Kind == NodeDown && e.Node == datacenter:
		return fmt.Errorf("%s went down, and no block can be found without it: %s", c.nodes[datacenter].Name, e.Error)
	case e.Kind == NodeDown && c.isEdge(e.Node):
		c.takeDown(e.Node, e.At, e.Error)
	case e.Kind == NodeUp && c.isEdge(e.Node):
		c.bringUp(e.Node)
	case e.Kind == Changed && e.Change != nil:
		c.change(*e.Change, e.At)
	default:
		return fmt.Errorf("unexpected event %+v", e)
	}
	return nil
}

func (c *Core) inPhase(id int, p phase) bool {
	return id >= 0 && id < len(c.tasks) && c.tasks[id].phase == p
}

func (c *Core) isEdge(node int) bool { return node > datacenter && node < len(c.nodes) }

func (c *Core) arrive(id int, at float64) {
	order := len(c.arrived)
	c.arrived = append(c.arrived, id)
	set := c.plan.Jobs[id].Set
	count := tasksOf(c.plan, c.plan.Jobs[id], c.added[set])
	c.jobs[id] = Job{Order: order, Set: set, FirstTask: len(c.tasks), Tasks: count, Arrival: at, unfinished: count}
	c.news.arrivals = append(c.news.arrivals, policy.Arrival{Job: order, At: at})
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
			estimate = c.estimatorOf(id).estimate(b.bytes)
		}
		c.tasks = append(c.tasks, Task{
			Job: id, Block: b.BlockID, Bytes: b.bytes, Estimate: estimate,
			Accesses: b.accesses, blockIndex: index, booked: none,
		})
		b.accesses++
		c.want(len(c.tasks)-1, at)
	}
}

// want takes in a task that is new or has failed.
func (c *Core) want(id int, now float64) {
	b := c.blockOf(&c.tasks[id])
	b.wanted = append(b.wanted, id)
	if c.Degraded() && c.nodes[b.at].dead {
		c.strand(id, now)
	} else {
		c.offer(id)
	}
}

// offer puts a task before the policy.
func (c *Core) offer(id int) {
	c.tasks[id].phase = unplaced
	c.unplaced++
	c.news.tasks.add(id)
}

func (c *Core) endTask(e Event) error {
	t := &c.tasks[e.Task]
	c.vacate(t)
	delete(c.paused, e.Task)
	if e.Error != "" {
		return c.failTask(e)
	}
	t.phase, t.End, t.Source, t.Compute = done, e.At, e.Source, e.Compute
	c.estimatorOf(t.Job).learn(t.Bytes, e.Compute, c.nodes[t.Node].slots[t.Slot].slowdown)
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
	if t.Source != t.Node {
		c.abortTransfer(t, max(0, t.Bytes-e.WANBytes), e.At)
	}
	if t.cutOff {
		t.Interruptions++
		c.jobs[t.Job].Interrupted = true
	} else {
		t.Failures++
	}
	if t.Failures == maxFailures || t.Interruptions == c.outages.planned+maxSurprises {
		return fmt.Errorf("task %d of %s failed %d times, last on %s: %s",
			e.Task, c.plan.JobName(t.Job), t.Failures+t.Interruptions, c.nodes[t.Node].Name, e.Error)
	}
	c.want(e.Task, e.At)
	if t.Keep {
		c.endCarry(c.blockOf(t))
	}
	return nil
}

func (c *Core) countWAN(t *Task, bytes int64) {
	t.WANBytes += bytes
	c.jobs[t.Job].WANBytes += bytes
}
