package containers

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/workloads/wordcount"
)

// keptOutputs counts the outputs on every node's disk. They have no names, and only their agent has them open.
func keptOutputs(t *testing.T, runner *Runner) (files int) {
	t.Helper()
	for _, node := range runner.cluster.Topology().Nodes {
		var listing strings.Builder
		list := []string{"sh", "-c", "ls -l /proc/[0-9]*/fd 2>/dev/null; true"}
		status, err := runner.Testbed.Exec(t.Context(), node.Name, list, strings.NewReader(""), &listing, io.Discard)
		require.NoError(t, err)
		require.Zero(t, status)
		require.Contains(t, listing.String(), "socket:")
		files += strings.Count(listing.String(), "/var/spill/")
	}
	return files
}

func testPaddedShuffle(t *testing.T, runner *Runner) {
	result, err := runner.Run(t.Context(), eventful(t, "locality", `
jobs: {count: 2, arrival: after-previous, reduce: {tasks: 3, output: 75%, speed: 6MB/s, skew: 1}}
`), nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	assert.NotEmpty(t, result.Counts["set1"])

	const shuffled = 0.75 * 12 * 6e6
	for _, job := range result.Jobs {
		assert.Zero(t, job.WANBytes)
		assert.InDelta(t, shuffled, job.ShuffleBytes, 9*8, "each of nine parts is rounded to a real byte")
	}
	assert.InDelta(t, 1.09, float64(result.Checks.LinkBytes)/(2*shuffled), 0.04, "the links carried that, and headers")
	for _, task := range result.Tasks {
		if task.Reduces() {
			assert.GreaterOrEqual(t, task.Compute, 0.999*float64(task.Bytes())/6e6)
			assert.Greater(t, task.End-task.Compute-task.Start, float64(task.Bytes())/3/(50e6/8), "three links of 50 Mbit/s")
		}
	}
	assert.Zero(t, keptOutputs(t, runner))
}

func testReducerCommands(t *testing.T, runner *Runner) {
	runner.Corpus = texts{"to be or\nnot to be\n", "be quick\n", "to be\n"}
	defer func() { runner.Corpus = nil }()
	result, err := runner.Run(t.Context(), written(t, `
policies: [locality]
data: {blocks: 3, block_size: 1MB}
workload:
  - {name: words, speed: 1MB/s}
  - {name: grep, kind: grep, pattern: 'or|be', speed: 1MB/s}
jobs:
  count: 2
  arrival: after-previous
  reduce: {output: real, placement: slots}
  stages:
    - {name: a, workload: words}
    - {name: b, workload: grep}
    - {name: join, reads: [a, b], reduce: {tasks: 4, command: "uniq -c | awk '{print $1, $2}'"}}
    - {name: top, reads: join, reduce: {tasks: 1, command: "sort -nr | head -2"}}
`), nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	assert.Equal(t, map[string]wordcount.Counts{"set1.words.top": {"8 be": 1, "3 to": 1}}, result.Counts)

	var putOut, read int64
	for _, stage := range result.Stages {
		for _, bytes := range stage.OutputBytes {
			putOut += bytes
		}
		for _, bytes := range stage.InputBytes {
			read += bytes
		}
	}
	assert.Positive(t, putOut)
	assert.Equal(t, putOut, read)
}

// What a reducer puts out must spread over the next stage's partitions. With the same hash, each
// of those would be one reducer's whole output, and lie on its own node.
func testChainedShuffles(t *testing.T, runner *Runner) {
	result, err := runner.Run(t.Context(), eventful(t, "locality", `
jobs:
  count: 1
  arrival: after-previous
  reduce: {tasks: 10, output: real, speed: 6MB/s, placement: slots}
  stages:
    - {name: words}
    - {name: first, reads: words}
    - {name: second, reads: first}
`), nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	for _, task := range result.Tasks[result.Stages[2].FirstTask:] {
		assert.Greater(t, task.WANBytes, int64(1000))
	}
	assert.Zero(t, keptOutputs(t, runner))
}

func testSmallShare(t *testing.T, runner *Runner) {
	run := func(policy string, percent float64) error {
		share := strconv.FormatFloat(percent, 'f', 1, 64)
		_, err := runner.Run(t.Context(), eventful(t, policy, `
jobs: {count: 1, arrival: after-previous, reduce: {speed: 50MB/s, output: `+share+`%}}
`), nil)
		return err
	}
	require.ErrorContains(t, run("aggregation", 2), "is stated as 2%", "though no part crosses a link")

	err := run("locality", 2)
	require.Error(t, err)
	found := regexp.MustCompile(`measures ([\d.]+)% of its input`).FindStringSubmatch(err.Error())
	require.NotNil(t, found, err)
	measured, err := strconv.ParseFloat(found[1], 64)
	require.NoError(t, err)
	require.ErrorContains(t, run("locality", 0.9*measured), "measures")
	require.NoError(t, run("locality", 1.1*measured), "the nodes' outputs differ a little")
}

func testPartitionedAnswer(t *testing.T, runner *Runner) {
	result, err := runner.Run(t.Context(), written(t, `
policies: [locality]
data: {blocks: 3, block_size: 2MB}
workload: {speed: 10MB/s}
jobs: {count: 1, arrival: after-previous, reduce: {tasks: 2, command: wc -l}}
`), nil)
	require.NoError(t, err)
	assert.False(t, result.Checks.CountsVerified)
	assert.Len(t, result.Counts["set1"], 2)
}

// The maps end after 14 s, and edge2 then needs over 48 s to send its outputs.
func testKillInAShuffle(t *testing.T, runner *Runner) {
	successes := map[core.TaskID]int{}
	result, err := runner.Run(t.Context(), eventful(t, "locality", `
jobs: {count: 1, arrival: after-previous, reduce: {tasks: 4, output: 100%, speed: 8MB/s}}
give_up_after: 1h
events:
  - {at: 0s, link: edge2, up: 4Mbit/s}
  - {at: 40s, kill: edge2}
  - {at: 41s, link: edge2, up: 50Mbit/s}
  - {at: 42s, restart: edge2}
`), func(e core.Event) {
		if e.Kind == core.TaskEnded && e.Error == "" {
			successes[e.Task]++
		}
	})
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	for id, task := range result.Tasks {
		want := 1
		if task.Reduces() {
			assert.Positive(t, task.Interruptions, "reducer %d", id)
		} else if task.Node == 2 {
			want = 2
		}
		assert.Equal(t, want, successes[core.TaskID(id)], "task %d", id)
	}
	assert.Greater(t, result.Jobs[0].ShuffleBytes, int64(12*6e6), "what the failed reducers had fetched counts too")
	assert.Zero(t, result.Checks.Verdict.FailedTasks)
	assert.Zero(t, keptOutputs(t, runner))
}
