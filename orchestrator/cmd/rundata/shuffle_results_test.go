package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/results"
)

// joinAndTop has two stages of 72 MB, a join that reads 30% of that, and one reducer that reads the join.
var joinAndTop = []string{
	"sim", "smoke", "--policy", "rundata", "--set", "data.sets=2",
	"--set", "jobs.reduce={tasks: 4, output: 30%, speed: 2MB/s, placement: slots}",
	"--set", `jobs.stages=[{name: a, set: set1}, {name: b, set: set2}, {name: join, reads: [a, b]},
		{name: top, reads: join, reduce: {tasks: 1}}]`,
}

// columnSum adds up a column, over all rows or those where another column has a value.
func columnSum(t *testing.T, rows []row, column string, where ...string) (sum float64) {
	t.Helper()
	for _, r := range rows {
		if len(where) == 0 || r[where[0]] == where[1] {
			value, err := strconv.ParseFloat(r[column], 64)
			require.NoError(t, err, column)
			sum += value
		}
	}
	return sum
}

type eventRow struct {
	Kind         string
	Error        string
	Rerun        bool
	WANBytes     int64 `json:"wan_bytes"`
	ShuffleBytes int64 `json:"shuffle_bytes"`
}

func readEventRows(t *testing.T, dir string) (events []eventRow) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "events.jsonl"))
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		var e eventRow
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

// checkShuffleTables holds the files of a folder of one run to each other.
func checkShuffleTables(t *testing.T, dir string) results.Run {
	t.Helper()
	summary, err := results.ReadSummary(dir)
	require.NoError(t, err)
	run := summary.Runs[0]
	tasks, reducers := readTable(t, dir, "tasks.csv"), readTable(t, dir, "reducers.csv")
	jobs, phases := readTable(t, dir, "jobs.csv"), readTable(t, dir, "phases.csv")
	assert.Len(t, tasks, run.Tasks)
	assert.Len(t, reducers, run.Reducers)
	assert.EqualValues(t, run.Tasks, columnSum(t, jobs, "tasks"))

	require.Positive(t, run.ShuffleBytes)
	for _, table := range [][]row{reducers, phases, readTable(t, dir, "shuffles.csv")} {
		assert.EqualValues(t, run.ShuffleBytes, columnSum(t, table, "shuffle_bytes"))
	}
	for _, table := range [][]row{tasks, jobs, readTable(t, dir, "stages.csv")} {
		assert.EqualValues(t, run.WANBytes, columnSum(t, table, "wan_bytes"))
	}
	var total eventRow
	for _, e := range readEventRows(t, dir) {
		total.WANBytes += e.WANBytes
		total.ShuffleBytes += e.ShuffleBytes
	}
	assert.Equal(t, eventRow{WANBytes: run.WANBytes, ShuffleBytes: run.ShuffleBytes}, total)

	for _, job := range jobs {
		parts := 0.0
		for _, phase := range []string{"map_s", "shuffle_s", "reduce_s"} {
			parts += columnSum(t, phases, phase, "job", job["job"])
		}
		assert.InDelta(t, columnSum(t, jobs, "jct_s", "job", job["job"]), parts, 1e-5)
	}
	assert.InDelta(t, columnSum(t, phases, "shuffle_s")/float64(run.Jobs), run.MeanPhases.Shuffle, 1e-5)
	return run
}

func TestTheTablesOfAJoinAgree(t *testing.T) {
	dir := t.TempDir()
	printed := rundata(t, 0, append(joinAndTop, "--out", dir)...).stdout.String()
	run := checkShuffleTables(t, dir)
	assert.Equal(t, []int{3 * 24, 3 * 5, 3 * 5}, []int{run.Tasks, run.Reducers, run.ReducersByRule})
	assert.Contains(t, printed, `The rule "slots"`)
	assert.Contains(t, printed, "Megabytes of shuffle over the WAN")

	reducers, outputs := readTable(t, dir, "reducers.csv"), readTable(t, dir, "outputs.csv")
	assert.InDelta(t, 3*0.3*72e6, columnSum(t, outputs, "output_bytes", "stage", "a"), 1)
	assert.InDelta(t, 3*0.3*144e6, columnSum(t, reducers, "input_bytes", "stage", "join"), 1)
	assert.Equal(t, columnSum(t, outputs, "output_bytes", "stage", "join"), columnSum(t, reducers, "input_bytes", "stage", "top"))
	assert.Equal(t, "slots", reducers[0]["placed_by"])
	assert.Equal(t, "a+b", readTable(t, dir, "shuffles.csv")[0]["reads"])

	before := readTable(t, dir, "reducers.csv")
	assert.Contains(t, rundata(t, 0, append(joinAndTop, "--out", dir)...).stderr.String(), "holds 1 of the 1 runs")
	assert.Equal(t, before, readTable(t, dir, "reducers.csv"))
}

func TestAMapThatRanAgainIsInTheTablesOnce(t *testing.T) {
	calm, dir := t.TempDir(), t.TempDir()
	rundata(t, 0, append(joinAndTop, "--out", calm)...)
	shuffling := columnSum(t, readTable(t, calm, "reducers.csv")[:1], "start_s") + 0.01
	at := strconv.FormatFloat(shuffling, 'f', 3, 64)
	rundata(t, 0, append(joinAndTop, "--out", dir, "--set", "events=[{at: "+at+"s, kill: edge2}, {at: 40s, restart: edge2}]")...)

	run := checkShuffleTables(t, dir)
	assert.Equal(t, 3*24, run.Tasks)
	successes := slices.DeleteFunc(readEventRows(t, dir), func(e eventRow) bool {
		return e.Kind != "task_ended" || e.Error != ""
	})
	firsts := slices.DeleteFunc(slices.Clone(successes), func(e eventRow) bool { return e.Rerun })
	assert.Len(t, firsts, run.Tasks+run.Reducers)
	assert.Greater(t, len(successes), len(firsts))
}
