package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
)

// oneBlock is 14.48 MB on an edge with one slot. It crosses in 10 s, and takes
// 2 s to count on the master, 6 s on the edge, and 2 s to move.
var oneBlock = []string{
	"topology={edges: 1, link: 1.514MB/s, cores: 1, slowdown: 3, master: {cores: 1, link: 1GB/s}}",
	"data={blocks: 1, block_size: 14.48MB, move_time: 2s}", "workload={speed: 7.24MB/s}", "jobs={count: 1}",
}

func TestEventsAgainstCasesWorkedByHand(t *testing.T) {
	const block, last = 14.48e6, batchSize / 7.24e6
	for name, c := range map[string]struct {
		policy string
		set    []string
		// blocks is how many crossed the WAN.
		jobTimes             []float64
		blocks               float64
		interruptions, moved int
	}{
		"nothing happens": {"aggregation", nil, []float64{10 + last}, 1, 0, 0},
		"the last 60% cross at half the rate": {
			"aggregation", []string{"events=[{at: 4s, link: edge1, rate: 0.757MB/s}]"}, []float64{16 + last}, 1, 0, 0,
		},
		"the master's link takes over as the bottleneck, for 4 s": {
			"aggregation", []string{"events=[{at: 2s, link: master, down: 0.757MB/s}, {at: 6s, link: master, down: 1GB/s}]"}, []float64{12 + last}, 1, 0, 0,
		},
		"the other direction does not matter": {
			"aggregation", []string{"events=[{at: 2s, link: edge1, down: 0.1MB/s}]"}, []float64{10 + last}, 1, 0, 0,
		},
		"a cut wastes the 40% that had crossed": {
			"aggregation", []string{"events=[{at: 4s, cut: edge1}, {at: 7s, restore: edge1}]"}, []float64{17 + last}, 1.4, 1, 0,
		},
		"so it does in the paper's model": {
			"aggregation", []string{"model=paper", "events=[{at: 4s, cut: edge1}, {at: 7s, restore: edge1}]"}, []float64{19}, 1.4, 1, 0,
		},
		"a task is lost though its block had arrived": {
			"aggregation", []string{"events=[{at: 0s, link: edge1, rate: 15.14MB/s}, {at: 1.5s, kill: edge1}, {at: 3s, restart: edge1}]"},
			[]float64{5 + last}, 2, 1, 0,
		},
		"a killed task starts over": {
			"locality", []string{"events=[{at: 5s, kill: edge1}, {at: 8s, restart: edge1}]"}, []float64{14}, 0, 1, 0,
		},
		"so does one that was to end at that instant": {
			"locality", []string{"events=[{at: 6s, kill: edge1}, {at: 6s, restart: edge1}]"}, []float64{12}, 0, 1, 0,
		},
		"an edge that is cut as it restarts stays down": {
			"locality", []string{"events=[{at: 1s, kill: edge1}, {at: 2s, restart: edge1}, {at: 2s, cut: edge1}, {at: 9s, restore: edge1}]"},
			[]float64{15}, 0, 1, 0,
		},
		"a move is lost with its source, and the next job waits for it and tries again": {
			"aggregation+", []string{"jobs.count=2", "events=[{at: 11s, kill: edge1}, {at: 14s, restart: edge1}]"}, []float64{10 + last, 13 + last}, 2, 0, 1,
		},
		"a block that has moved outlives its edge": {
			"aggregation+", []string{"jobs.count=2", "events=[{at: 13s, kill: edge1}]"}, []float64{10 + last, 2}, 1, 0, 1,
		},
		"a running task keeps its pace": {
			"locality", []string{"jobs.count=2", "events=[{at: 1s, slow: edge1, slowdown: 5}]"}, []float64{6, 10}, 0, 0, 0,
		},
		"added blocks are for later jobs": {
			"locality", []string{"jobs.count=2", "events=[{at: 1s, add: edge1, blocks: 2}]"}, []float64{6, 18}, 0, 0, 0,
		},
		"the next job is the new policy's": {
			"locality", []string{"jobs.count=2", "events=[{at: 1s, policy: aggregation}]"}, []float64{6, 10 + last}, 1, 0, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			record := simulate(t, "smoke", c.policy, append(oneBlock, c.set...)...)
			run := results.Summarise(record)
			var times []float64
			for _, job := range record.Jobs {
				times = append(times, job.Time())
			}
			assert.InDeltaSlice(t, c.jobTimes, times, 1e-5)
			assert.InDelta(t, c.blocks*block, run.WANBytes, 1)
			assert.Equal(t, []int{c.interruptions, c.moved, 0}, []int{run.Interruptions, run.BlocksMoved, run.EventsLeft})
		})
	}
}

func TestStagesRunTheirOwnWorkloadsInTurn(t *testing.T) {
	record := simulate(t, "smoke", "locality", append(oneBlock, "topology.cores=2",
		"workload=[{name: light, speed: 14.48MB/s}, {name: heavy, speed: 3.62MB/s}]",
		"jobs.stages=[{name: a, workload: light}, {name: b, workload: heavy}, {name: c, workload: light, after: [a, b]}]")...)
	assert.InDelta(t, 12, record.Stages[2].Arrival, 1e-5, "a takes 3 s beside b's 12")
	assert.InDelta(t, 15, results.Summarise(record).MeanJCT, 1e-5)
}

func TestAJobGivesUpOnAnEdgeThatStaysDown(t *testing.T) {
	trials := trialsOf(t, experiment.Request{Scenarios: []string{"smoke"}, Overrides: append(oneBlock, "events=[{at: 1s, cut: edge1}]")})
	_, err := Run(t.Context(), trials[0])
	require.ErrorIs(t, err, core.ErrUnreachable)
	assert.ErrorContains(t, err, "edge1")
}

func TestEveryPolicyComesThroughOutages(t *testing.T) {
	const events = `events=[{at: 3s, cut: edge4}, {at: 5s, kill: edge1}, {at: 7s, link: edge5, rate: 3Mbit/s}, {at: 20s, restore: edge4},
		{at: 21s, slow: edge6, slowdown: 9}, {at: 30s, restart: edge1}, {at: 31s, add: edge2, blocks: 5}, {at: 41s, kill: edge5}, {at: 55s, restart: edge5}]`
	trials := trialsOf(t, experiment.Request{
		Scenarios: []string{"paper-high"}, Policies: []string{"aggregation+", "delay+", "flutter", "frequency+:threshold=1", "rundata", "headroom"},
		Overrides: []string{"jobs={count: 4, arrival: fixed, gap: 20s}", events, "sweep=[{key: model, values: [real, paper]}]"},
	})
	for _, trial := range trials {
		record, err := Run(t.Context(), trial)
		require.NoError(t, err, trial.Name())
		assert.Len(t, record.Tasks, 2*85+2*90)
		assert.Positive(t, results.Summarise(record).Interruptions, trial.Name())
		for _, task := range record.Tasks {
			for node, down := range map[core.NodeID][2]float64{4: {3, 20}, 1: {5, 30}, 5: {41, 55}} {
				if task.Node == node || task.Source() == node {
					require.True(t, task.End < down[0] || task.Start >= down[1], "%v: %+v", trial.Name(), task)
				}
			}
		}
	}
}
