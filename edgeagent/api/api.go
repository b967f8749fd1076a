// Package api is what the host and an agent say to each other over a Docker
// exec stream. The stream does not cross the shaped links. Both ends come from
// one build, so the protocol carries no version. See [Client].
package api

import (
	"time"

	"rundata/topologies"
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

// Probe measures a link with a plain TCP stream.
type Probe struct {
	// Address is where the sender listens.
	Address string
	// The stream is read for Settle and then measured for Measure.
	Settle, Measure time.Duration
}
