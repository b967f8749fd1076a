package sim

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMoveTakesWhatItsSizeOrTheScenarioSays(t *testing.T) {
	for _, c := range []struct {
		want      float64
		overrides []string
	}{
		{0.053, []string{"data.block_size=10.4MB"}},
		{0.053, []string{"data.block_size=10.4MB", "scale=1"}},
		{0.388, []string{"data.block_size=128MiB"}},
		{2.3, []string{"data.move_time=2.3s"}},
		{0, []string{"data.move_time=0s"}},
		{0, []string{"model=paper"}},
		{1, []string{"model=paper", "data.move_time=1s"}},
	} {
		moves := simulate(t, "smoke", "aggregation+", c.overrides...).Moves
		require.NotEmpty(t, moves)
		for _, move := range moves {
			require.InDelta(t, c.want, move.End-move.Fetched, 1e-5, c.overrides)
		}
	}
}
