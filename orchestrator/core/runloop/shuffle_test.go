package runloop

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/policy"
	"rundata/workloads"
)

// joins has a stage with two readers, a reader of two stages, and reducers that read reducers.
const joins = `jobs.stages=[{name: a}, {name: b, set: set2, blocks: 4}, {name: ab, reads: [a, b]},
	{name: aa, reads: a, reduce: {tasks: 2}}, {name: top, reads: [ab, aa], reduce: {tasks: 1}}, {name: c, after: ab}]`

func TestUnderRandomFaultsEveryReducerReadsEachOutputOnce(t *testing.T) {
	var remade, gaveUp int
	for seed := range uint64(400) {
		random, repaired := rand.New(rand.NewPCG(seed, 1)), seed%4 != 0
		rule := []workloads.ReducerRule{workloads.InDatacenter, workloads.ByInput, workloads.BySlots}[seed%3]
		config, b := setUp(t, fmt.Sprint("seed=", seed), randomEvents(random, repaired), "data.sets=2", "data.blocks=5",
			fmt.Sprintf("jobs={count: 3, gap: 4s, arrival: fixed, reduce: {tasks: 5, output: 70%%, placement: %s}}", rule),
			joins)
		b.lag = func() float64 { return float64(random.IntN(3)) }
		config.Policies[0] = randomPolicy(t, random)
		config.UnlimitedDatacenter = seed%5 == 0
		for _, e := range config.Plan.Events {
			if e.Kind == workloads.SwapPolicy {
				config.Policies = append(config.Policies, randomPolicy(t, random))
			}
		}

		// The back end refuses a reducer whose outputs are not all where its launch says.
		outcome, err := Run(t.Context(), config)
		if !repaired && errors.Is(err, core.ErrUnreachable) {
			gaveUp++
			continue
		}
		require.NoError(t, err, "seed %d", seed)
		for id, task := range outcome.Tasks {
			finished := b.finished[core.TaskID(id)]
			require.True(t, finished >= 1 && finished <= 1+int(task.Interruptions), "seed %d, task %d", seed, id)
			require.Zero(t, task.Failures, "seed %d", seed)
			remade += finished - 1
		}
		for _, job := range outcome.Jobs {
			requireConserved(t, outcome, job)
		}
	}
	assert.Greater(t, remade, 400, "the faults must hit outputs")
	assert.Greater(t, gaveUp, 10)
}

// requireConserved holds each stage's input to its sources' output, and the job to its stages.
func requireConserved(t *testing.T, outcome Outcome, job core.Job) {
	t.Helper()
	tasks, end := 0, 0.0
	for _, id := range job.Stages {
		stage := outcome.Stages[id]
		tasks += stage.Tasks
		end = max(end, stage.End)
		if stage.Spec.Reduce == nil {
			continue
		}
		var out int64
		for _, source := range stage.Spec.Reduce.Reads {
			out += sum(outcome.Stages[job.Stages[source]].OutputBytes)
		}
		// A source of reducers that ran again may have rounded its input differently.
		require.InDelta(t, out, sum(stage.InputBytes), 20)
	}
	require.Equal(t, []any{tasks, end}, []any{job.Tasks, job.End})
}

func sum(values []int64) (total int64) {
	for _, value := range values {
		total += value
	}
	return total
}

func TestAPolicyThatPlacesNoReducersSeesNoSignOfThem(t *testing.T) {
	config, _ := setUp(t, "jobs={count: 3, reduce: {tasks: 2}}")
	var arrived, ended []int
	config.Policies[0] = Direct(func(s *policy.State) (d policy.Decision, _ error) {
		assert.Empty(t, s.Reducers)
		for _, a := range s.Arrivals {
			arrived = append(arrived, a.Job)
			d.Figures = append(d.Figures, policy.Figure{Job: a.Job, Name: "n", Value: float64(a.Job)})
		}
		for _, e := range s.Changes.EndedTasks {
			ended = append(ended, e.Job)
		}
		for _, task := range s.Tasks {
			d.Placements = append(d.Placements, policy.Place(task.ID, task.At, ""))
		}
		return d, nil
	})
	outcome := mustRun(t, config)
	assert.Equal(t, []int{0, 1, 2}, arrived)
	assert.Equal(t, []int{0, 0, 0, 1, 1, 1}, ended)
	assert.Len(t, outcome.Decisions, 3)
	figure, _ := outcome.Stages[outcome.Jobs[2].Stages[0]].Figure("n")
	assert.InDelta(t, 2, figure, 0)
	for _, task := range outcome.Tasks {
		assert.Equal(t, task.Reduces(), task.ByRule)
	}
}

func TestEachRuleGivesNodesTheirShareOfReducers(t *testing.T) {
	for rule, want := range map[string][]int{"datacenter": {20, 0, 0, 0}, "input": {0, 10, 5, 5}, "slots": {8, 4, 4, 4}} {
		config, _ := setUp(t, "topology={edges: 3, link: 1MB/s, cores: 2, master: {cores: 4}}",
			"data={blocks: 4, block_size: 1MB, placement: weighted, weights: [2, 1, 1]}",
			"jobs={count: 2, reduce: {tasks: 20, placement: "+rule+"}}")
		outcome := mustRun(t, config)
		for _, job := range outcome.Jobs {
			stage, got := outcome.Stages[job.Stages[1]], make([]int, 4)
			for _, task := range outcome.Tasks[stage.FirstTask:][:stage.Tasks] {
				got[task.Node]++
			}
			assert.Equal(t, want, got, rule)
		}
	}
}

func TestAPolicySeesWhereAReducersInputLies(t *testing.T) {
	config, _ := setUp(t, "jobs={count: 1, reduce: {tasks: 2, output: 30%, speed: 1MB/s, skew: 1}}")
	var seen []policy.Reducer
	var arrivals []policy.Arrival
	config.Policies[0] = Keeping(DirectWithReducers(func(s *policy.State) (d policy.Decision, _ error) {
		seen, arrivals = append(seen, s.Reducers...), append(arrivals, s.Arrivals...)
		for _, task := range s.Tasks {
			d.Placements = append(d.Placements, policy.Place(task.ID, min(task.At, 2), ""))
		}
		for i, reducer := range s.Reducers {
			d.Placements = append(d.Placements, policy.Place(reducer.ID, 3*i, ""))
		}
		return d, nil
	}))
	outcome := mustRun(t, config)
	assert.Equal(t, []policy.Reducer{
		{ID: 3, Job: 1, Estimate: 0.6, Inputs: []policy.Input{{Node: 1, Bytes: 200_000}, {Node: 2, Bytes: 400_000}}},
		{ID: 4, Job: 1, Estimate: 0.3, Inputs: []policy.Input{{Node: 1, Bytes: 100_000}, {Node: 2, Bytes: 200_000}}},
	}, seen)
	assert.Equal(t, []policy.Arrival{{StagesLeft: 2}, {Job: 1, At: 3, StagesLeft: 1}}, arrivals)
	onMaster, onEdge := outcome.Tasks[3], outcome.Tasks[4]
	assert.Equal(t, []any{core.NodeID(0), false, false}, []any{onMaster.Node, onMaster.Keep, onMaster.ByRule})
	assert.Equal(t, core.NodeID(3), onEdge.Node)
}
