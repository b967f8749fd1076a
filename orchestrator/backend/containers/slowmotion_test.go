package containers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSlowMotionLeavesTheHostRoom(t *testing.T) {
	for load, want := range map[float64]float64{0: 1, 0.6: 1, 0.7: 1.125, 1.25: 2, 1000: maxPicked} {
		assert.Equal(t, want, slowMotionFor(load), "load %g", load)
	}
}

func TestTheLoadIsThatOfTheSlotsAJobCanFill(t *testing.T) {
	rate := func(overrides ...string) float64 {
		trial := trialOf(t, "paper-middle", overrides...)
		d, err := newData(&trial.Scenario, nil)
		require.NoError(t, err)
		return d.tasksPerSecond(trial.Scenario.Topology, largestStage(d.plan))
	}
	assert.InDelta(t, 15/0.25+39/0.75, rate(), 1e-9)
	assert.InDelta(t, 10/0.25, rate("data.blocks=10"), 1e-9)
}

func TestOnlySmallBlocksAreSampled(t *testing.T) {
	sample := func(scale string) []int {
		trial := trialOf(t, "paper-middle", "scale="+scale)
		d, err := newData(&trial.Scenario, nil)
		require.NoError(t, err)
		return d.sample(largestStage(d.plan))
	}
	assert.Len(t, sample("1/16"), sampleTasks)
	assert.Len(t, sample("1/4"), 12)
	assert.Empty(t, sample("1"))
}
