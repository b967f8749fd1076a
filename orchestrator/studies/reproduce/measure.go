package reproduce

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
)

// measure is what is kept of a simulation.
type measure struct {
	results.Run
	// jobTimes is in order of arrival.
	jobTimes []float64
	// uploads has an entry for each block that left its edge, however often it did.
	uploads []upload
	// extraBlocks is how many blocks Algorithm 3 added.
	extraBlocks float64
}

type upload struct {
	// access counts from 1 to the first job that sent the block, and accesses to the last that read it.
	access, accesses int
	// seconds is the true time of its task in the datacenter.
	seconds float64
}

func measureOf(r results.Record) measure {
	m := measure{Run: results.Summarise(r)}
	for _, job := range r.Jobs {
		m.jobTimes = append(m.jobTimes, job.Time())
	}
	for _, stage := range r.Stages {
		extra, _ := stage.Figure("extra_blocks")
		m.extraBlocks += extra
	}
	sent := map[core.BlockID]int{}
	for i := range r.Tasks {
		t := &r.Tasks[i]
		if _, seen := sent[t.Block]; !seen && t.WANBytes > 0 {
			seconds, _, _ := r.Plan.Times(r.Stages[t.Stage].Spec, t.Block.Index)
			sent[t.Block], m.uploads = len(m.uploads), append(m.uploads, upload{access: t.Accesses + 1, seconds: seconds})
		}
	}
	for i := range r.Tasks {
		if u, seen := sent[r.Tasks[i].Block]; seen {
			m.uploads[u].accesses++
		}
	}
	return m
}

func jobTime(m measure) float64 { return m.MeanJCT }

// firstJobTime is the mean over the first twentieth of the jobs.
func firstJobTime(m measure) float64 { return stat.Mean(m.jobTimes[:max(1, len(m.jobTimes)/20)], nil) }

func uploaded(m measure) float64 { return float64(len(m.uploads)) }

// perUpload averages over a run's uploads, and gives 0 if it has none.
func perUpload(of func(upload) float64) func(measure) float64 {
	return func(m measure) float64 {
		total := 0.0
		for _, u := range m.uploads {
			total += of(u)
		}
		return total / max(1, uploaded(m))
	}
}

func shareOfUploads(that func(upload) bool) func(measure) float64 {
	return perUpload(func(u upload) float64 {
		if that(u) {
			return 1
		}
		return 0
	})
}

var uploadedTaskTime = perUpload(func(u upload) float64 { return u.seconds })

// data is every study's runs.
type data struct {
	jobs, seeds int
	runs        []run
	measures    []measure
}

type run struct {
	study string
	trial experiment.Trial
	// measure is an index, since studies share simulations.
	measure int
}

// place is the values of the run's swept keys or, without any, its scenario's name.
func (r run) place() string {
	values := []string{}
	for _, setting := range r.trial.Scenario.Setting {
		values = append(values, setting.Value)
	}
	if len(values) == 0 {
		return r.trial.Scenario.Name
	}
	return strings.Join(values, " ")
}

// sample returns a figure of each seed's run of a policy at one place in a study.
func (d data) sample(of func(measure) float64, study, place, policy string) sample {
	var s sample
	for _, r := range d.runs {
		if r.study == study && r.trial.Policy.Text == policy && r.place() == place {
			s = append(s, of(d.measures[r.measure]))
		}
	}
	if s == nil {
		panic(fmt.Sprintf("study %s has no run of %s at %s", study, policy, place))
	}
	return s
}

func (d data) time(study, place, policy string) sample {
	return d.sample(jobTime, study, place, policy)
}

// gain is the share of the baseline's mean job time that a policy saves.
func (d data) gain(study, place, policy, baseline string) sample {
	return d.time(study, place, policy).below(d.time(study, place, baseline))
}

// fastest returns the policy with the least mean job time, and the first of equals.
func (d data) fastest(study, place string, policies []string) string {
	times := make([]float64, len(policies))
	for i, policy := range policies {
		times[i] = stat.Mean(d.time(study, place, policy), nil)
	}
	return policies[slices.Index(times, slices.Min(times))]
}

// sample has a value for each seed, so that arithmetic on two is paired by seed.
type sample []float64

func (s sample) pair(other sample, combine func(a, b float64) float64) sample {
	out := make(sample, len(s))
	for i := range s {
		out[i] = combine(s[i], other[i])
	}
	return out
}

func (s sample) minus(other sample) sample {
	return s.pair(other, func(a, b float64) float64 { return a - b })
}

// below is the share of other by which s is less.
func (s sample) below(other sample) sample {
	return s.pair(other, func(a, b float64) float64 { return 1 - a/b })
}

// above is the share of other by which s is more.
func (s sample) above(other sample) sample {
	return s.pair(other, func(a, b float64) float64 { return a/b - 1 })
}
