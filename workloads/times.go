package workloads

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"
)

// Times returns the full-scale seconds that a job's task takes on a datacenter
// core, and the estimate that policies are to see. index is that of the task's
// block in the job's set. The plan must come from [Scenario.Plan].
//
// Unless the times are drawn, both are the block's bytes over the workload's
// speed. A drawn time belongs to the block, and each job misjudges it afresh.
func (p Plan) Times(job, index int) (actual, estimate float64, drawn bool) {
	block := p.Sets[p.Jobs[job].Set].Blocks[index]
	actual = p.seconds(block)
	if block.weight == 0 {
		return actual, actual, false
	}
	var key [24]byte
	binary.LittleEndian.PutUint64(key[:], p.seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(job))
	binary.LittleEndian.PutUint64(key[16:], uint64(index))
	miss := float64(int64(xxhash.Sum64(key[:]))>>11) / (1 << 52) // uniform in [-1, 1)
	return actual, actual * (1 + float64(p.workload.EstimateError*miss)), true
}

func (p Plan) seconds(b Block) float64 {
	seconds := float64(b.Bytes) / float64(p.workload.Speed)
	if b.weight == 0 {
		return seconds
	}
	return seconds * b.weight
}

// weights returns a source of blocks' weights: Pareto draws, given that they are
// under the cap, scaled to a mean of 1. They are 0 if times are not drawn.
func (w Workload) weights(random *rand.Rand) func() float64 {
	if w.Shape == 0 {
		return func() float64 { return 0 }
	}
	underCap := 1 - 1/power(w.Cap, w.Shape)
	mean := w.Shape / (w.Shape - 1) * (1 - 1/power(w.Cap, w.Shape-1)) / underCap
	return func() float64 {
		return power(1/(1-float64(underCap*random.Float64())), 1/w.Shape) / mean
	}
}
