// Package api is what the host and an agent say to each other over a Docker
// exec stream. The stream does not cross the shaped links. Both ends come from
// one build, so the protocol carries no version. See [Client].
package api

import (
	"time"

	"rundata/topologies"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// Service is the name that the agent's methods are registered under.
const Service = "Agent"

// BatchSize is how much of a block a task reads at a time, unless it is set otherwise.
const BatchSize = 64 << 10

// WarmUpFolder is where in HDFS booting leaves its test files.
const WarmUpFolder = "/warm-up"

// Nothing is the argument or result of a call that has none.
type Nothing struct{}

// Peer is a node as the other containers know it.
type Peer struct{ Name, Rack, Address string }

// Boot starts a node's HDFS daemons.
type Boot struct {
	// Peers holds the master and then the edges.
	Peers []Peer
	// FreeWindows lets TCP windows grow, for links with delay or loss.
	FreeWindows bool
}

// Status is a node as its agent finds it.
type Status struct {
	// Ready is set once the cluster has been brought up in full.
	Ready bool
	// Up and Down are the rates that the kernel reports, or 0 if unshaped.
	Up, Down topologies.Rate
	// Sent and Received are the link's own byte counters, headers included.
	Sent, Received int64
	// Drops counts the packets that the link's queues had no room for.
	Drops int64
	// CPUQuota, in cores, and MemoryLimit are what the kernel enforces, or 0 if it does not.
	CPUQuota    float64
	MemoryLimit topologies.Size
	// Throttled is how long the quota has stopped the container, summed over the host's cores.
	Throttled time.Duration
	// DataNode says whether the DataNode accepts connections.
	DataNode bool
}

// HostCPU is the CPU time of the machine that runs the containers, since it started.
type HostCPU struct {
	// Idle and Stolen are parts of Total. Stolen time went to other virtual machines.
	Total, Idle, Stolen time.Duration
}

// Since returns the shares of the CPU time since an earlier reading that were idle and stolen.
func (now HostCPU) Since(then HostCPU) (idle, stolen float64) {
	total := float64(now.Total - then.Total)
	if total <= 0 { // the counters move in ticks
		return 1, 0
	}
	return float64(now.Idle-then.Idle) / total, float64(now.Stolen-then.Stolen) / total
}

// Block is a block's path and its bytes.
type Block struct {
	Path string
	Data []byte
}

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
	// Took is the task's time by the agent's clock, and Waited the part of it
	// that the emulated core spent waiting for the network.
	Took, Waited time.Duration
	// Due is what Took would have been, had the host kept the pace exactly.
	Due time.Duration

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

// Probe measures a link with a plain TCP stream.
type Probe struct {
	// Address is where the sender listens.
	Address string
	// The stream is read for Settle and then measured for Measure.
	Settle, Measure time.Duration
}
