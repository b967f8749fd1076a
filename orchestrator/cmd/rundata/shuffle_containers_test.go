package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The subtests here share the cluster of TestStandingCluster.

// accessLog writes the examples' made-up log.
func accessLog(t *testing.T) (path, text string) {
	t.Helper()
	printed, err := exec.CommandContext(t.Context(), exampleFolder+"make-log.sh").Output()
	require.NoError(t, err)
	return writeFile(t, t.TempDir(), "access.log", string(printed)), string(printed)
}

func topTenOnTheHost(t *testing.T, log string) string {
	t.Helper()
	const onTheHost = `grep '" 5[0-9][0-9] ' "$0" | cut -d' ' -f7 | sort | uniq -c | sed 's/^ *//' | sort -k1,1nr -k2 | head -10`
	want, err := exec.CommandContext(t.Context(), "env", "LC_ALL=C", "sh", "-c", onTheHost, log).Output()
	require.NoError(t, err)
	require.Equal(t, 10, strings.Count(string(want), "\n"))
	return string(want)
}

func testTopTen(t *testing.T, cluster string) {
	log, _ := accessLog(t)
	want := topTenOnTheHost(t, log)
	summary, out := play(t, 0, "run", exampleFolder+"top-ten.yaml", cluster, "--corpus", log)
	got, err := os.ReadFile(filepath.Join(out, "counts", "set1.top.tsv"))
	require.NoError(t, err)
	assert.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(strings.ReplaceAll(string(got), "\t1\n", "\n"), "\n"))
	for _, run := range summary.Runs {
		assert.True(t, run.CountsVerified, run.Policy)
	}
	assert.Equal(t, []int{4, 0}, []int{summary.Runs[0].ReducersByRule, summary.Runs[1].ReducersByRule})
}

func testSparkLog(t *testing.T, cluster string) {
	log, err := filepath.Abs("../../../workloads/spark/testdata/query.log")
	require.NoError(t, err)
	scenario := writeFile(t, t.TempDir(), "query.yaml",
		"format: 1\ntopology: small\nscale: 1/4\npolicies: [tetrium]\njobs:\n  arrival: after-previous\n  trace: {format: spark, file: '"+log+"'}\n")

	summary, out := play(t, 0, "run", scenario, cluster)
	run := summary.Runs[0]
	assert.True(t, run.CountsVerified)
	assert.Equal(t, []int{3, 6, 3}, []int{run.Jobs, run.Tasks, run.Reducers})
	assert.InDelta(t, 4.5e6, columnSum(t, readTable(t, out, "reducers.csv"), "input_bytes"), 10)
	assert.Contains(t, rundata(t, statusBadInput, "run", scenario, cluster, "--corpus", log).stderr.String(), "Spark log")
}

// testShortShuffle is the stock scenario on the small cluster, with policies that place reducers in each way.
func testShortShuffle(t *testing.T, cluster string) {
	summary, out := play(t, 0, "run", "shuffle", cluster, "--set", "topology=small", "--set", "data.blocks=12",
		"--set", "data.weights=[4, 1, 1]", "--set", "links.edge=15Mbit/s", "--set", "jobs.reduce.tasks=6",
		"--policy", "rundata", "--policy", "iridium", "--policy", "tetrium")
	for _, run := range summary.Runs {
		assert.True(t, run.CountsVerified, run.Policy)
		assert.Positive(t, run.ShuffleBytes, run.Policy)
	}
	rundata(t, 0, "twin", out)
}
