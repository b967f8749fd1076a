package workloads

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

// Plan is the data and the jobs of one run, the same for every policy and back end.
type Plan struct {
	Sets []DataSet
	Jobs []Job

	seed     uint64
	workload Workload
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

	// weight is the drawn time of its tasks over the mean, or 0 if none was drawn.
	weight float64
}

// Job reads the leading blocks of one data set, a task for each.
type Job struct {
	// Set is an index into [Plan.Sets].
	Set int
	// Blocks is how many it reads. A set is read whole by some job, or by none at all.
	Blocks int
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
	plan := Plan{seed: s.Seed, workload: s.Workload}
	var sizes []int
	switch {
	case s.Jobs.Trace != nil:
		sizes, plan.Jobs = s.Jobs.Trace.replay(s.Data.BlockSize)
	case len(s.Jobs.Sizes) > 0:
		sizes, plan.Jobs = s.Jobs.drawMix(s.Seed)
	default:
		sizes, plan.Jobs = s.dealSets()
	}

	weight := s.Workload.weights(stream(s.Seed, "times"))
	plan.Sets = make([]DataSet, len(sizes))
	for i, edges := range s.Data.place(sizes, len(s.Topology.Edges()), stream(s.Seed, "placement")) {
		blocks := make([]Block, len(edges))
		for j, edge := range edges {
			// The master comes first.
			blocks[j] = Block{Bytes: int64(s.Data.BlockSize), Home: edge + 1, weight: weight()}
		}
		plan.Sets[i] = DataSet{Name: DataSetName(i), Blocks: blocks}
	}

	gap := s.Jobs.Gap.Seconds()
	if s.Jobs.Utilisation > 0 {
		gap = s.span(plan) / float64(len(plan.Jobs))
	}
	if s.Jobs.Trace == nil {
		s.Jobs.Arrival.space(plan.Jobs[1:], gap, stream(s.Seed, "arrivals"))
	} else if s.Jobs.Utilisation > 0 {
		stretch(plan.Jobs[1:], gap)
	}
	return plan
}

// space gives the jobs gaps that have this mean.
func (a Arrival) space(jobs []Job, gap float64, random *rand.Rand) {
	for i := range jobs {
		jobs[i].Gap, jobs[i].AfterPrevious = gap, a == AfterPrevious
		if a == Poisson {
			jobs[i].Gap *= exponential(random)
		}
	}
}

// stretch multiplies the jobs' gaps alike, so that they have this mean.
func stretch(jobs []Job, gap float64) {
	total := 0.0
	for _, job := range jobs {
		total += job.Gap
	}
	for i := range jobs {
		jobs[i].Gap *= gap * float64(len(jobs)) / total
	}
}

// dealSets returns the sizes of equal sets, and jobs that read them equally
// often, to within one.
func (s Scenario) dealSets() (sizes []int, jobs []Job) {
	choice := stream(s.Seed, "sets")
	deck := choice.Perm(s.Data.Sets)
	jobs = make([]Job, s.Jobs.Count)
	for i := range jobs {
		jobs[i] = Job{Set: deck[i%len(deck)], Blocks: s.Data.Blocks}
	}
	shuffle(jobs, choice)
	return slices.Repeat([]int{s.Data.Blocks}, s.Data.Sets), jobs
}

// span is the seconds over which the plan's jobs must arrive to give the
// scenario's utilisation.
func (s Scenario) span(plan Plan) float64 {
	work := 0.0
	for _, job := range plan.Jobs {
		for _, block := range plan.Sets[job.Set].Blocks[:job.Blocks] {
			work += float64(plan.seconds(block) * s.Topology.Nodes[block.Home].Slowdown)
		}
	}
	slots := 0
	for _, edge := range s.Topology.Edges() {
		slots += edge.Cores
	}
	return work / (s.Jobs.Utilisation * float64(slots))
}
