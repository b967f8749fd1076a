// Package workloads describes an experiment: a topology, the data on its edges
// and the jobs that read it. Start with [Scenario] and [Load]; [Scenario.Plan]
// turns a scenario into the blocks and jobs that a back end runs.
package workloads

import (
	"time"

	"rundata/topologies"
)

// Scenario is an experiment with every default filled in. Its sizes and times
// are at full scale.
type Scenario struct {
	Name     string
	Topology topologies.Topology
	Seed     uint64
	Scale    Scale
	// Policies are the ones to run by default, each as --policy takes it.
	Policies  []string
	Data      Data
	Workload  Workload
	Jobs      Jobs
	Published []Published
}

// Data is what lies on the edges when a run starts.
type Data struct {
	Sets int
	// Blocks is the number of blocks in each set.
	Blocks    int
	BlockSize topologies.Size
	Placement Placement
	// Skew is the exponent of [Zipf].
	Skew float64
	// Weights holds each edge's share under [Weighted].
	Weights []float64
}

// Placement is the rule that gives each block its first edge.
type Placement string

const (
	// Even gives every edge the same number of blocks, to within one.
	Even Placement = "even"
	// Zipf draws each block's edge, the kth with a chance in proportion to 1/k^skew.
	Zipf Placement = "zipf"
	// Weighted shares blocks out in proportion to [Data.Weights], by largest remainder.
	Weighted Placement = "weighted"
)

// Workload is what a task does with its block.
type Workload struct {
	// Speed is how fast one datacenter core runs WordCount.
	Speed topologies.Rate
}

// Jobs is the sequence of jobs.
type Jobs struct {
	Count   int
	Arrival Arrival
	Gap     time.Duration
}

// Arrival is the rule that says when each job after the first arrives.
type Arrival string

const (
	// AfterPrevious waits [Jobs.Gap] from when the last job has ended and its moves are validated.
	AfterPrevious Arrival = "after-previous"
	// Fixed puts [Jobs.Gap] between arrivals.
	Fixed Arrival = "fixed"
	// Poisson draws the gaps between arrivals, with [Jobs.Gap] as their mean.
	Poisson Arrival = "poisson"
)

// Published is a figure from a paper, to print beside the measured one.
type Published struct {
	Policy      string
	MeanJobTime time.Duration
}
