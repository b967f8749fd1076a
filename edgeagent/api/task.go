package api

import (
	"time"

	"rundata/topologies"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// Slots is how a node runs tasks.
type Slots struct {
	Count, BatchSize int
	// KeepBudget is the memory for kept blocks. Past it they spill to disk.
	KeepBudget topologies.Size
}

// Task is some work on one block.
type Task struct {
	// ID names what the task leaves behind: its kept bytes and its counts.
	ID   int
	Slot int
	Path string
	Work work.Spec
	// Speed is the slot's pace.
	Speed topologies.Rate
	// Scale is the size of the block over the size that it stands for.
	Scale float64
	// Elapsed is how long ago the task began, if it was held back. Its pace counts from then.
	Elapsed time.Duration
	// AnswerEarly has the agent answer once the work is done. The caller must then
	// leave the slot idle until [TaskResult.Took] has passed.
	AnswerEarly bool
	// Magnified is the share of the time to look the block up that only the scale makes count.
	Magnified float64
	// Keep holds on to the block's bytes for [Client.Validate].
	Keep bool
	// KeepCounts holds on to the full counts for [Client.TakeCounts].
	KeepCounts bool
	// Profile asks for [TaskResult.Profile].
	Profile bool
}

// TaskResult is how a task went.
type TaskResult struct {
	// Error is why the task failed, if it did.
	Error  string
	Digest wordcount.Digest
	// Source is the node whose DataNode served the block.
	Source string
	// RemoteBytes is the block data that came from another node.
	RemoteBytes int64
	// Took is the time until both the work and the emulated core are done, by the agent's
	// clock. Waited is the part of it that the core spent waiting for the network.
	Took, Waited time.Duration
	// Due is what Took would have been, had the host kept the pace exactly.
	Due time.Duration
	// Response is the time from dialling the DataNode to its first byte.
	Response time.Duration

	Profile Profile
}

// Profile is where a task's real time went.
type Profile struct {
	Batches []Batch
	// CPU and PageFaults are the whole agent's while the task ran.
	CPU        time.Duration
	PageFaults int64
}

// Batch is one batch of a task. Resting, to keep the pace, falls between batches.
type Batch struct {
	Bytes int
	// At is when the batch was begun, since the task was.
	At time.Duration
	// Wait is reading from HDFS. Keep is finding the batch a place, faulting
	// that in, and spilling. Compute is counting.
	Wait, Keep, Compute time.Duration
}

// Validation is how the move of a kept block went.
type Validation struct {
	// Error is why the block stayed where it was, if it did.
	Error                 string
	Write, Verify, Rename time.Duration
	// Held and Spilled are the block's bytes that were in memory and on disk.
	Held, Spilled int64
}
