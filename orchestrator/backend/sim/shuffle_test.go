package sim

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
)

// twoMaps has a block on each of two edges. A map takes 6 s there. Its output is
// half a block, which crosses an edge's link in 5 s, and takes the master 1 s to reduce.
var twoMaps = []string{
	"topology={edges: 2, link: 1.514MB/s, cores: 1, slowdown: 3, master: {cores: 2, link: 1GB/s}}",
	"data={blocks: 2, block_size: 14.48MB}", "workload={speed: 7.24MB/s}",
	"jobs={count: 1, reduce: {tasks: 1, output: 50%}}",
}

func TestShufflesAgainstCasesWorkedByHand(t *testing.T) {
	const output = 7.24e6
	for name, c := range map[string]struct {
		set []string
		// outputs is how many crossed the WAN, and reruns counts the maps that ran again.
		jobTime, outputs float64
		reruns           int
	}{
		"one reducer fetches from both edges at once": {nil, 6 + 5 + 2, 2, 0},
		"so it does in the paper's model":             {[]string{"model=paper"}, 6 + 5 + 2, 2, 0},
		"two share each link, and then compute apart": {[]string{"jobs.reduce.tasks=2"}, 6 + 5 + 1, 2, 0},
		"a second wave fetches only once it has a slot": {
			[]string{"jobs.reduce.tasks=4"}, 6 + 2*(2.5+0.5), 2, 0,
		},
		// The partitions are 2/3 and 1/3. The larger has the links to itself in the end.
		"the largest partition ends last": {[]string{"jobs.reduce.tasks=2", "jobs.reduce.skew=1"}, 6 + 5 + 4.0/3, 2, 0},
		"reducers beside their input swap halves, and are slow": {
			[]string{"jobs.reduce.tasks=2", "jobs.reduce.placement=input"}, 6 + 2.5 + 3, 1, 0,
		},
		"a sixth source waits for one of the first five": {
			[]string{"topology.edges=6", "data.blocks=6"}, 6 + 5 + 5 + 6, 6, 0,
		},
		"an edge lost in mid-shuffle maps again, and the reducer starts over": {
			[]string{"events=[{at: 8s, kill: edge1}, {at: 9s, restart: edge1}]"}, 9 + 6 + 5 + 2, 2.8, 1,
		},
		"an edge lost after the shuffle costs nothing": {[]string{"events=[{at: 12s, kill: edge1}]"}, 13, 2, 0},
		"unless a second wave still needs it": {
			[]string{"jobs.reduce.tasks=4", "events=[{at: 8.75s, cut: edge1}, {at: 10s, restore: edge1}]"}, 10 + 6 + 3, 2, 1,
		},
		"a map is run again before the reducers have arrived": {
			[]string{"events=[{at: 0s, slow: edge2, slowdown: 5}, {at: 7s, kill: edge1}, {at: 8s, restart: edge1}]"},
			8 + 6 + 5 + 2, 2, 1,
		},
		"a paused link holds up a fetch": {
			[]string{"events=[{at: 7s, link: edge1, rate: 0Mbit/s}, {at: 10s, link: edge1, rate: 1.514MB/s}]"}, 13 + 3, 2, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			record := simulate(t, "smoke", "locality", slices.Concat(twoMaps, c.set)...)
			job := record.Jobs[0]
			assert.InDelta(t, c.jobTime, job.Time(), 1e-3)
			assert.InDelta(t, c.outputs, float64(job.ShuffleBytes)/output, 1e-3)
			assert.Zero(t, job.WANBytes, "that is for blocks")
			reruns := 0
			for _, task := range record.Tasks {
				if !task.Reduces() {
					reruns += int(task.Interruptions)
				}
			}
			assert.Equal(t, c.reruns, reruns)
		})
	}
}

func TestAJoinReadsBothItsSources(t *testing.T) {
	record := simulate(t, "smoke", "locality", slices.Concat(twoMaps, []string{
		"jobs.stages=[{name: a}, {name: b, output: 25%}, {name: join, reads: [a, b], output: 10%}, {name: top, reads: join}]",
	})...)
	join, top := record.Stages[2], record.Stages[3]
	assert.InDelta(t, 12, join.Arrival, 1e-4)
	assert.Equal(t, []int64{21_720_000}, join.InputBytes)
	assert.InDelta(t, 7.5+3, join.Time(), 1e-4)
	assert.Equal(t, []int64{2_172_000}, top.InputBytes)
	assert.Zero(t, top.ShuffleBytes, "both ran on the master")
}

func TestAJobGivesUpOnOutputThatCannotBeMadeAgain(t *testing.T) {
	for _, event := range []string{"kill: edge1", "link: edge1, rate: 0Mbit/s"} {
		overrides := slices.Concat(twoMaps, []string{"events=[{at: 8s, " + event + "}]", "give_up_after=30s"})
		trials := trialsOf(t, experiment.Request{Scenarios: []string{"smoke"}, Overrides: overrides})
		_, err := Run(t.Context(), trials[0])
		require.ErrorIs(t, err, core.ErrUnreachable, event)
		assert.ErrorContains(t, err, "edge1")
	}
}

func TestRealSizesAreRefusedUntilTheyAreMeasured(t *testing.T) {
	trials := trialsOf(t, experiment.Request{Scenarios: []string{"smoke"}, Overrides: []string{"jobs.reduce.output=real"}})
	assert.ErrorContains(t, Check(trials[0].Scenario), "rundata twin")
}
