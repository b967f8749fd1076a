package main

import (
	"fmt"

	"rundata/orchestrator/results"
	"rundata/workloads"
)

// firstJobs is how many jobs count as a run's first.
const firstJobs = 10

// figure is one number about a run.
type figure int

const (
	mean figure = iota
	p95
	longest
	first // the mean time of the first jobs
	wan
	bound
	figures
)

type outcome [figures]float64

// measure also holds the run to the lower bound, so that an error in either shows.
func measure(r results.Record) (outcome, error) {
	run := results.Summarise(r)
	o := outcome{mean: run.MeanJCT, p95: run.P95JCT, longest: run.MaxJCT, wan: float64(run.WANBytes)}
	early := r.Jobs[:min(firstJobs, len(r.Jobs))]
	for _, job := range early {
		o[first] += job.Time() / float64(len(early))
	}
	if r.Scenario.Model != workloads.Paper {
		o[bound] = meanBound(r.Scenario.Topology, r.Plan)
	}
	if o[mean] < o[bound]*(1-1e-9) {
		return o, fmt.Errorf("the mean job time of %g s is below the lower bound of %g s", o[mean], o[bound])
	}
	return o, nil
}
