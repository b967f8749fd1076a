package sim

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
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

func TestTwinTakesEachRunsOwnMoveTime(t *testing.T) {
	twin, err := OpenTwin("../../cmd/rundata/testdata/format1")
	require.NoError(t, err)
	assert.Nil(t, twin.trials[0].Scenario.Data.MoveTime, "locality moved nothing")
	assert.Equal(t, 303*time.Millisecond, *twin.trials[1].Scenario.Data.MoveTime)
}

func TestMeasuredMoveTimesLeaveOutFailedMoves(t *testing.T) {
	dir := t.TempDir()
	read := func(table string) (map[int]time.Duration, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "moves.csv"), []byte(table), 0o644))
		return measuredMoveTimes(dir)
	}
	times, err := read("run,fetched_s,end_s,moved\n0,1,2,true\n0,1,31,false\n0,1,41,false\n1,5,5.25,true\n")
	require.NoError(t, err)
	assert.Equal(t, map[int]time.Duration{0: time.Second, 1: 250 * time.Millisecond}, times)

	_, err = read("run,end_s,moved\n")
	require.ErrorContains(t, err, "moves.csv has no column fetched_s")
	_, err = read("run,fetched_s,end_s,moved\n0,soon,2,true\n")
	require.ErrorContains(t, err, "moves.csv: row 1")
}
