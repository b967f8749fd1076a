package workloads

import (
	"strconv"
)

// Plan is the data and the jobs of one run, the same for every policy and back end.
type Plan struct {
	Sets []DataSet
	Jobs []Job
}

// DataSet is the input of a job.
type DataSet struct {
	Name   string
	Blocks []Block
}

// Block is the input of a task.
type Block struct {
	// Bytes is the size at full scale.
	Bytes int64
	// Home is where the block starts: an edge's index in the topology's Nodes.
	Home int
}

// Job reads every block of one data set.
type Job struct {
	// Set is an index into [Plan.Sets].
	Set int
	// Gap is the full-scale seconds since the previous arrival, or since the
	// start for the first job.
	Gap float64
	// AfterPrevious counts Gap instead from when all earlier jobs have ended
	// and their moves are validated.
	AfterPrevious bool
}

// DataSetName names the data set at index i of [Plan.Sets]: set1 for 0.
func DataSetName(i int) string { return "set" + strconv.Itoa(i+1) }

// Plan draws the blocks' homes and the job sequence of a scenario that [Load]
// accepts. It depends on the scenario alone, and is the same on every platform.
func (s Scenario) Plan() Plan {
	plan := Plan{Sets: make([]DataSet, s.Data.Sets), Jobs: make([]Job, s.Jobs.Count)}
	for i, edges := range s.Data.place(len(s.Topology.Edges()), stream(s.Seed, "placement")) {
		blocks := make([]Block, len(edges))
		for j, edge := range edges {
			blocks[j] = Block{Bytes: int64(s.Data.BlockSize), Home: edge + 1} // The master comes first.
		}
		plan.Sets[i] = DataSet{Name: DataSetName(i), Blocks: blocks}
	}

	// Dealing the sets out before shuffling has them read equally often, to within one.
	choice := stream(s.Seed, "sets")
	deck := choice.Perm(s.Data.Sets)
	for i := range plan.Jobs {
		plan.Jobs[i].Set = deck[i%len(deck)]
	}
	shuffle(plan.Jobs, choice)

	arrivals := stream(s.Seed, "arrivals")
	for i := 1; i < len(plan.Jobs); i++ {
		job := &plan.Jobs[i]
		job.Gap, job.AfterPrevious = s.Jobs.Gap.Seconds(), s.Jobs.Arrival == AfterPrevious
		if s.Jobs.Arrival == Poisson {
			job.Gap *= exponential(arrivals)
		}
	}
	return plan
}
