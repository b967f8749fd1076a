//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/results"
)

func TestARunResumesAfterCtrlCAndAfterACrash(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	args := []string{
		"run", "smoke", newCluster(t), "--out", dir, "--batches", "--retries", "0", "--slow-motion", "1", "--set", "jobs.count=2",
		"--policy", "aggregation", "--policy", "locality", "--policy", "delay", "--policy", "rundata",
	}
	interrupted := startUntil(t, "1/4 smoke", args...)
	require.NoError(t, interrupted.Process.Signal(os.Interrupt))
	require.Error(t, interrupted.Wait())
	first, err := results.ReadSummary(dir)
	require.NoError(t, err)
	require.Len(t, first.Runs, 1)

	crashed := startUntil(t, "2/4 smoke", args...)
	require.NoError(t, crashed.Process.Kill())
	require.Error(t, crashed.Wait())

	assert.Contains(t, rundata(t, statusBadInput, append(args, "--seed", "2")...).stderr.String(), "another experiment")
	assert.Contains(t, rundata(t, 0, args...).stderr.String(), "holds 2 of the 4 runs")
	summary, err := results.ReadSummary(dir)
	require.NoError(t, err)
	require.Len(t, summary.Runs, 4)
	assert.Empty(t, summary.Failures)
	assert.Equal(t, first.Runs[0], summary.Runs[0])
	const tasks, batchesEach = 4 * 2 * 12, 6
	assert.Len(t, readTable(t, dir, "tasks.csv"), tasks)
	assert.Len(t, readTable(t, dir, "batches.csv"), tasks*batchesEach)

	assert.NotContains(t, rundata(t, 0, args...).stderr.String(), "containers", "nothing is left to start a cluster for")
}
