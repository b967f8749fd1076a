package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/results"
	"rundata/topologies"
)

func simulate(t *testing.T, scenario, policy string, overrides ...string) results.Record {
	t.Helper()
	trials := trialsOf(t, experiment.Request{Scenarios: []string{scenario}, Policies: []string{policy}, Overrides: overrides, Repeat: 1})
	record, err := Run(t.Context(), trials[0])
	require.NoError(t, err)
	return record
}

func TestPaperScenariosAgainstArithmetic(t *testing.T) {
	const block = 10.4e6
	edge, master := float64((15 * topologies.Mbit).Payload()), float64((200 * topologies.Mbit).Payload())

	// Ten 12 s tasks on three slots take four rounds, while 85 of them fill 39 slots.
	local := results.Summarise(simulate(t, "paper-high", "locality"))
	assert.InDelta(t, 48, local.MeanJCT, 1e-4)
	assert.InDelta(t, 85*12/(39*48.0), local.Utilisation, 1e-4)
	assert.Zero(t, local.WANBytes)

	// The master's link is full, but for the last batch of each of six rounds.
	remote := results.Summarise(simulate(t, "paper-low", "aggregation"))
	assert.InDelta(t, 85*block/master+6*batchSize/2.6e6, remote.MeanJCT, 1e-4)
	assert.EqualValues(t, 10*85*block, remote.WANBytes)
	assert.Zero(t, remote.Utilisation)

	// Once the blocks have moved, 85 tasks of 4 s take six rounds of 15 slots.
	kept := simulate(t, "paper-low", "aggregation+")
	assert.InDelta(t, kept.Jobs[0].End+0.053, kept.Jobs[1].Arrival, 1e-4)
	assert.InDelta(t, 24, kept.Jobs[1].Time(), 1e-4)
	assert.Len(t, kept.Moves, 85)
	assert.EqualValues(t, 85*block, results.Summarise(kept).WANBytes)

	// In the paper's model a crowded edge's ten blocks cross first, and the slots never run out.
	simple := simulate(t, "paper-high", "aggregation+", "model=paper")
	assert.InDelta(t, 10*block/edge+4, simple.Jobs[0].Time(), 1e-4)
	assert.InDelta(t, simple.Jobs[0].End, simple.Jobs[1].Arrival, 1e-4)
	assert.InDelta(t, 4, simple.Jobs[1].Time(), 1e-4)
}

func TestPaperModelGivesWhatThePolicyPredicts(t *testing.T) {
	for _, job := range simulate(t, "paper-high", "localopt", "model=paper").Stages {
		predicted, _ := job.Figure(policies.FigureOmega)
		assert.InDelta(t, predicted, job.Time(), 1e-4)
	}
}

func TestDrawnTimesAreRunAndOnlyEstimatesAreShown(t *testing.T) {
	record := simulate(t, "facebook", "locality", "jobs.count=30")
	for id, job := range record.Jobs {
		require.Equal(t, record.Plan.Jobs[id].Blocks, job.Tasks)
	}
	for _, task := range record.Tasks {
		actual, estimate, _ := record.Plan.Times(record.Stages[task.Stage].Spec, task.Block.Index)
		require.Equal(t, estimate, task.Estimate)
		require.NotEqual(t, actual, task.Estimate)
		require.InDelta(t, actual*record.Scenario.Topology.Nodes[task.Node].Slowdown, task.End-task.Start, 2*tieWindow)
	}
}

func TestTheSeedOrdersSimultaneousEvents(t *testing.T) {
	order := func(seed uint64) (tasks []core.TaskID) {
		scenario := trialsOf(t, experiment.Request{Scenarios: []string{"paper-high"}})[0].Scenario
		scenario.Seed = seed
		b := New(scenario)
		for id := range core.TaskID(20) {
			require.NoError(t, b.Launch(core.Launch{Task: id, Inputs: core.Inputs{{Bytes: 2.6e6}}, Compute: 1}))
		}
		events, err := b.Wait(t.Context(), 1)
		require.NoError(t, err)
		require.Empty(t, events, "a timer goes first")
		for range 20 {
			events, err := b.Wait(t.Context(), never)
			require.NoError(t, err)
			require.Equal(t, 1.0, events[0].At)
			tasks = append(tasks, events[0].Task)
		}
		return tasks
	}
	first := order(1)
	assert.Equal(t, first, order(1))
	assert.NotEqual(t, first, order(2))
	assert.ElementsMatch(t, first, order(2))
}
