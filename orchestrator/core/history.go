package core

import (
	"slices"

	"rundata/orchestrator/policy"
)

// History is what happened in a run. A job's or task's index is its ID.
type History struct {
	Jobs  []Job
	Tasks []Task
	Moves []Move
	// Stages is how many of Jobs, one after another, make a whole job. It is 0 if jobs have no stages.
	Stages int
}

// Whole returns the jobs as they were submitted: each lasts from its first
// stage's arrival to its last one's end, and has the tasks and bytes of all.
// Set, Order and FirstTask are the first stage's, and there are no Figures.
// Without stages it returns Jobs itself.
func (h History) Whole() []Job {
	if h.Stages <= 1 {
		return h.Jobs
	}
	jobs := make([]Job, 0, len(h.Jobs)/h.Stages)
	for stages := range slices.Chunk(h.Jobs, h.Stages) {
		whole := stages[0]
		whole.Figures = nil
		for _, stage := range stages[1:] {
			whole.Tasks += stage.Tasks
			whole.WANBytes += stage.WANBytes
			whole.End, whole.RemoteEnd = max(whole.End, stage.End), max(whole.RemoteEnd, stage.RemoteEnd)
			whole.Interrupted = whole.Interrupted || stage.Interrupted
		}
		jobs = append(jobs, whole)
	}
	return jobs
}

// BlockID names a block by its data set and its position there.
type BlockID struct{ Set, Index int }

// Job is one reading of a data set: a whole job, or one stage of it.
type Job struct {
	// Order counts the jobs that arrived earlier. It is the job's number to a policy.
	Order            int
	Set              int
	FirstTask, Tasks int
	Arrival, End     float64
	// RemoteEnd is when the last task that read over the WAN ended, or 0 if none did.
	RemoteEnd float64
	WANBytes  int64
	// Interrupted says that a node's going down held up some of its tasks, or that
	// another policy took them over. The policy's figures may not cover it then.
	Interrupted bool
	// Figures are the policy's, with the latest value of each name.
	Figures []policy.Figure

	unfinished int
	turns      map[route]int // tasks placed so far, for serving the edges in turn
}

// Time is the job's completion time.
func (j Job) Time() float64 { return j.End - j.Arrival }

// RemoteTime is how long the job's tasks that read over the WAN took, or 0 if it had none.
func (j Job) RemoteTime() float64 { return max(0, j.RemoteEnd-j.Arrival) }

// Figure returns the value of one of the policy's figures.
func (j Job) Figure(name string) (float64, bool) {
	for _, f := range j.Figures {
		if f.Name == name {
			return f.Value, true
		}
	}
	return 0, false
}

// Task is the reading of one block by one job. Its places and times are those
// of its last attempt.
type Task struct {
	Job      int
	Block    BlockID
	Bytes    int64
	Estimate float64
	// Accesses is how many earlier jobs asked for the block.
	Accesses int

	Node, Slot int
	// Source is the node that the block was read from.
	Source int
	// Keep is what the policy asked for and, once the task starts, what it does.
	Keep   bool
	Reason string

	Placed, Start, End float64
	// Compute is the part of the task's time not spent waiting for the network.
	Compute  float64
	WANBytes int64
	// Failures counts the attempts that failed, but for the Interruptions: those whose node or source went down.
	Failures, Interruptions int

	phase      phase
	shown      bool // the policy has it among its unplaced tasks
	cutOff     bool // its node or source went down during this attempt
	blockIndex int
	booked     int // the node whose link counts this task's block as waiting, or none
	ticket     int // tells the task's entry in a node's queue from its stale ones
}

// Move is the attempt to make the bytes that a task kept the block's one copy.
type Move struct {
	Block BlockID
	Task  int
	From  int
	// Fetched is when the task ended, and End when validation did.
	Fetched, End float64
	// Error is why the block stayed where it was, or empty if it moved.
	Error string
}

type phase uint8

const (
	unplaced phase = iota
	stranded       // kept from the policy until its block can be reached
	queued
	held // out of its node's queue until its block has arrived
	running
	done
)

func (p phase) inQueue() bool { return p == queued || p == held }
