package core

import "rundata/orchestrator/policy"

// History is what happened in a run. A job's or task's index is its ID.
type History struct {
	Jobs  []Job
	Tasks []Task
	Moves []Move
}

// BlockID names a block by its data set and its position there.
type BlockID struct{ Set, Index int }

// Job is one reading of a data set.
type Job struct {
	Set              int
	FirstTask, Tasks int
	Arrival, End     float64
	// RemoteEnd is when the last task that read over the WAN ended, or 0 if none did.
	RemoteEnd float64
	WANBytes  int64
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
	Failures int

	phase      phase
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
	queued
	held // out of its node's queue until its block has arrived
	running
	done
)
