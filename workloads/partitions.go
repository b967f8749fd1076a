package workloads

import (
	"cmp"
	"math"
)

// split is how a stage's keys are shared among its reducers.
type split struct {
	reducers int
	skew     float64
}

// split is that of so many bytes of input.
func (r Reducers) split(bytes float64) split {
	s := split{reducers: cmp.Or(r.Tasks, 1)}
	if r.BytesPerTask > 0 {
		most := float64(cmp.Or(r.Tasks, usualMostReducers))
		s.reducers = int(max(1, min(most, math.Ceil(bytes/float64(r.BytesPerTask)))))
	}
	if r.Skew != nil {
		s.skew = *r.Skew
	}
	return s
}

// partitions gives the kth reducer a share in proportion to 1/k^skew.
func (s split) partitions() []Partition {
	weights := make([]float64, s.reducers)
	for i := range weights {
		weights[i] = 1 / power(float64(i+1), s.skew)
	}
	return partitionsBy(weights)
}

// partitionsBy sizes partitions in proportion to the weights, or equally if all are 0.
func partitionsBy[T int64 | float64](weights []T) []Partition {
	var total, below T
	for _, weight := range weights {
		total += weight
	}
	if total == 0 {
		return split{reducers: len(weights)}.partitions()
	}
	partitions := make([]Partition, len(weights))
	for i, weight := range weights {
		partitions[i].From = float64(below) / float64(total)
		below += weight
		partitions[i].To = float64(below) / float64(total)
	}
	return partitions
}

// partitionTable lets all the stages that are split alike share their partitions.
type partitionTable struct {
	known map[split][]Partition
	// sealed is set once the plan is made, as runs may then read it at the same time.
	sealed bool
}

func (p *Plan) partitionsOf(s split) []Partition {
	table := p.partitions
	if partitions, found := table.known[s]; found {
		return partitions
	}
	partitions := s.partitions()
	if table.known != nil && !table.sealed {
		table.known[s] = partitions
	}
	return partitions
}

func (p *Plan) sharePartitions() {
	p.partitions.known = map[split][]Partition{}
	for job := range p.Jobs {
		p.resolve(job)
	}
	p.partitions.sealed = true
}
