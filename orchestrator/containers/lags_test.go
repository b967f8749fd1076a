package containers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rundata/orchestrator/core"
)

func TestOnlyDelaysThatHoldUpAJobCount(t *testing.T) {
	// Slot 0 runs two tasks of 10 s, and slot 1 one.
	share := func(stall, unheard, stallBeside float64) float64 {
		var all lags
		end := 20 + stall + unheard
		all.addTask(core.Launch{}, 10+stall, stall, unheard)
		all.addTask(core.Launch{}, end, 0, 3)
		all.addTask(core.Launch{Slot: 1}, 10+stallBeside, stallBeside, 0)
		return all.share([]core.Job{{End: max(end, 10+stallBeside)}})
	}
	assert.InDelta(t, 0, share(0, 0, 9), 1e-9, "slot 1 had time to spare")
	assert.InDelta(t, 5.0/25, share(5, 0, 0), 1e-9, "a stall in the first wave")
	assert.InDelta(t, 5.0/25, share(0, 5, 0), 1e-9, "a slot left idle")
	assert.InDelta(t, 5.0/25, share(0, 0, 15), 1e-9, "slot 1 ran out of time")
}

func TestAMagnifiedMoveCountsWhileAJobWaitsForIt(t *testing.T) {
	// A move ends at 20 s, 3 s late. A task of 10 s then reads its block.
	share := func(arrival float64) float64 {
		var all lags
		all.addMove(core.BlockID{}, 20, 3)
		end := max(arrival, 20) + 10
		all.addTask(core.Launch{}, end, 0, 0)
		return all.share([]core.Job{{Arrival: arrival, End: end}})
	}
	assert.InDelta(t, 3.0/20, share(10), 1e-9, "it waited for all of it")
	assert.InDelta(t, 1.0/11, share(19), 1e-9, "it came for the last second")
	assert.InDelta(t, 0, share(25), 1e-9, "it came later")
}
