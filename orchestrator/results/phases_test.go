package results

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rundata/orchestrator/core"
	"rundata/workloads"
)

// sketch builds a job that arrives at 100 s, from times since then.
type sketch struct{ Record }

const sketchArrival = 100

func (s *sketch) add(spec workloads.JobStage, totals core.Totals) {
	if s.Jobs == nil {
		s.Jobs = []core.Job{{Totals: core.Totals{Arrival: sketchArrival}}}
	}
	job := &s.Jobs[0]
	job.Stages = append(job.Stages, core.StageID(len(s.Stages)))
	job.End = max(job.End, totals.End)
	s.Stages = append(s.Stages, core.Stage{Totals: totals, Spec: &spec, FirstTask: core.TaskID(len(s.Tasks))})
}

func (s *sketch) maps(arrival, end float64) *sketch {
	s.add(workloads.JobStage{}, core.Totals{Arrival: sketchArrival + arrival, End: sketchArrival + end})
	return s
}

// reducers takes the start, the end of the fetch and the end of each.
func (s *sketch) reducers(times ...[3]float64) *sketch {
	totals := core.Totals{Tasks: len(times)}
	var tasks []core.Task
	for _, t := range times {
		tasks = append(tasks, core.Task{Start: sketchArrival + t[0], End: sketchArrival + t[2], Compute: t[2] - t[1]})
		totals.End = max(totals.End, sketchArrival+t[2])
	}
	s.add(workloads.JobStage{Reduce: &workloads.Reduce{}}, totals)
	s.Tasks = append(s.Tasks, tasks...)
	return s
}

func TestEachMomentCountsForTheEarliestPhaseUnderWay(t *testing.T) {
	type times = [3]float64
	job := func() *sketch { return &sketch{} }
	for name, c := range map[string]struct {
		job  *sketch
		want Phases
	}{
		"no reducers":          {job().maps(0, 5).maps(0, 8).maps(8, 9), Phases{9, 0, 0}},
		"the manual's waves":   {job().maps(0, 30).reducers(times{30, 34, 35}, times{35, 39, 40}), Phases{30, 8, 2}},
		"side by side":         {job().maps(0, 30).reducers(times{30, 36, 37}, times{30, 32, 40}), Phases{30, 6, 4}},
		"all input is local":   {job().maps(0, 30).reducers(times{30, 30, 33}), Phases{30, 0, 3}},
		"a wait for a slot":    {job().maps(0, 30).reducers(times{37, 39, 40}), Phases{30, 2, 8}},
		"a longer branch":      {job().maps(0, 10).reducers(times{10, 25, 27}).maps(0, 20), Phases{20, 5, 2}},
		"maps after a shuffle": {job().maps(0, 10).reducers(times{10, 14, 15}).maps(15, 18), Phases{13, 4, 1}},
		"a map ran again":      {job().maps(0, 50).reducers(times{30, 34, 35}, times{50, 54, 55}), Phases{50, 4, 1}},
	} {
		assert.Equal(t, c.want, c.job.phases(c.job.Jobs[0]), name)
	}
}

func TestNotesSayWhichRulePlacedWhoseReducers(t *testing.T) {
	placed := func(policy string, byRule int, rule workloads.ReducerRule) Run {
		return Run{Trial: Trial{Policy: policy}, Reducers: 4, ReducersByRule: byRule, ReducerRule: rule}
	}
	summary := Summary{Runs: []Run{
		placed("a", 4, workloads.InDatacenter), placed("a", 4, workloads.InDatacenter), placed("own", 0, ""),
		placed("swapped", 1, workloads.InDatacenter), placed("a", 4, workloads.BySlots),
	}}
	assert.Equal(t, []string{
		`The rule "datacenter" (all on the master), and not the policy, placed the reducers of a, swapped (in part).`,
		`The rule "slots" (in proportion to each node's slots), and not the policy, placed the reducers of a.`,
	}, summary.ReducerNotes())
}
