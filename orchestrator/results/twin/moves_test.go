package twin

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/backend/sim"
)

func TestTwinTakesEachRunsOwnMoveTime(t *testing.T) {
	twin, err := Open("../../cmd/rundata/testdata/format1", sim.Simulator{})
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
	require.ErrorContains(t, err, `moves.csv has no column "fetched_s"`)
	_, err = read("run,fetched_s,end_s,moved\n0,soon,2,true\n")
	require.ErrorContains(t, err, `moves.csv:2: fetched_s: "soon" is not a number`)
}
