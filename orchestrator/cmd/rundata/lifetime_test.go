package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/results"
)

// startUntil starts a command and returns once it has reported a step.
func startUntil(t *testing.T, step string, args ...string) *invocation {
	t.Helper()
	c := command(args...)
	c.Stderr = nil
	progress, err := c.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	var said strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(progress, &said)); lines.Scan(); {
		if strings.Contains(lines.Text(), step) {
			return c
		}
	}
	require.FailNow(t, "the command ended early", "wanted %q in:\n%s", step, &said)
	return nil
}

func TestSmokeRunsFromWhatAKilledRunLeftToNothing(t *testing.T) {
	cluster := newCluster(t)
	killed := startUntil(t, "Starting and warming HDFS", "run", "smoke", cluster, "--out", filepath.Join(t.TempDir(), "out"))
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	require.Len(t, nodesOf(t, cluster), 4)

	summary, out := play(t, 0, "run", "smoke", cluster)
	assert.Empty(t, nodesOf(t, cluster))
	runs := map[string]results.Run{}
	for _, run := range summary.Runs {
		runs[run.Policy] = run
		assert.Equal(t, []any{3, true, 0}, []any{run.Jobs, run.CountsVerified, run.BlocksLost}, run.Policy)
	}
	require.Len(t, runs, 5)
	// The crowded edge counts 8 blocks on 2 slots, at a third of 2.6 MB/s.
	assert.InEpsilon(t, 4*6/(2.6/3), runs["locality"].MeanJCT, 0.05)
	assert.Zero(t, runs["locality"].WANBytes)
	assert.Equal(t, int64(3*smokeBytes), runs["aggregation"].WANBytes)
	assert.Zero(t, runs["localopt"].BlocksMoved)
	assert.Positive(t, runs["rundata"].BlocksMoved)
	assert.Equal(t, int64(runs["rundata"].BlocksMoved*smokeBytes/12), runs["rundata"].WANBytes)

	assert.Len(t, readTable(t, out, "jobs.csv"), 5*3)
	assert.Len(t, readTable(t, out, "tasks.csv"), 5*3*12)
	assert.Len(t, readTable(t, out, "moves.csv"), runs["rundata"].BlocksMoved)
	for _, name := range []string{"events.jsonl", "counts/set1.tsv", "report.html"} {
		assert.FileExists(t, filepath.Join(out, name))
	}
	rundata(t, 0, "validate", filepath.Join(out, runs["rundata"].ScenarioFile))
}

func TestCtrlCKeepsFinishedRunsAndRemovesTheCluster(t *testing.T) {
	cluster, out := newCluster(t), filepath.Join(t.TempDir(), "out")
	c := startUntil(t, "mean job time", "run", "smoke", cluster, "--out", out, "--policy", "aggregation", "--policy", "locality")
	time.Sleep(time.Second) // into the second policy's jobs
	require.NoError(t, c.Process.Signal(os.Interrupt))
	interrupted := time.Now()
	require.Error(t, c.Wait())
	assert.Less(t, time.Since(interrupted), 10*time.Second)

	assert.Equal(t, statusFailed, c.ProcessState.ExitCode())
	assert.Empty(t, nodesOf(t, cluster))
	summary, err := results.ReadSummary(out)
	require.NoError(t, err)
	require.Len(t, summary.Runs, 1)
	assert.Equal(t, "aggregation", summary.Runs[0].Policy)
}

func TestDoctorTriesTheKernel(t *testing.T) {
	newCluster(t)
	assert.Regexp(t, `ok +Kernel`, rundata(t, 0, "doctor", "small").stdout.String())
}
