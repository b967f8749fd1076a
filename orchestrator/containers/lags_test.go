package containers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rundata/orchestrator/core"
)

func TestOnlyDelaysThatHoldUpAJobCount(t *testing.T) {
	// Slot 0 runs two tasks of 10 s, and slot 1 one.
	share := func(stall, unheard, stallBeside float64) float64 {
		all, end := lags{}, 20+stall+unheard
		all.add(core.Launch{}, 10+stall, stall, unheard)
		all.add(core.Launch{}, end, 0, 3)
		all.add(core.Launch{Slot: 1}, 10+stallBeside, stallBeside, 0)
		return all.share([]core.Job{{End: max(end, 10+stallBeside)}})
	}
	assert.InDelta(t, 0, share(0, 0, 9), 1e-9, "slot 1 had time to spare")
	assert.InDelta(t, 5.0/25, share(5, 0, 0), 1e-9, "a stall in the first wave")
	assert.InDelta(t, 5.0/25, share(0, 5, 0), 1e-9, "a slot left idle")
	assert.InDelta(t, 5.0/25, share(0, 0, 15), 1e-9, "slot 1 ran out of time")
}
