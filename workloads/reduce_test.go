package workloads

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const unreduced = `format: 1
topology: small
data: {sets: 2, blocks: 12, block_size: 1MB}
workload: {speed: 4MB/s, times: pareto}
jobs:
  count: 3
  arrival: poisson
  utilisation: 50%
`

const joined = unreduced + `  reduce: {tasks: 4, output: 30%, speed: 8MB/s}
  stages:
    - {name: a, set: set1}
    - {name: b, set: set2, output: 5%}
    - {name: join, reads: [a, b]}
    - {name: top, reads: join, reduce: {tasks: 1, command: "sort | head"}}
`

// outline gives each stage of a job on a line, once the scenario has been saved and read again.
func outline(t *testing.T, s Scenario, job int) (lines []string) {
	t.Helper()
	requireReadsBack(t, s)
	for _, stage := range s.Plan().StagesOf(job) {
		line := fmt.Sprintf("%s after %v: %d maps", stage.Name, stage.After, stage.Blocks)
		if r := stage.Reduce; r != nil {
			line += fmt.Sprintf(", %d reduce %v at %s %q", len(r.Partitions), r.Reads, r.Speed.ByteString(), r.Command)
		}
		if o := stage.Output; o != nil {
			line += fmt.Sprintf(" > %v", OutputSize{Share: o.Share, Real: o.Real})
		}
		lines = append(lines, line)
	}
	return lines
}

func TestOneFlagGivesJobsReducers(t *testing.T) {
	s := mustParse(t, unreduced, "jobs.reduce.tasks=20")
	assert.Equal(t, []string{
		"map after []: 12 maps > 100%",
		`reduce after [0]: 0 maps, 20 reduce [0] at 4MB/s ""`,
	}, outline(t, s, 2))
	plan := s.Plan()
	assert.Equal(t, 3*(12+20), plan.CountTasks())
	assert.Equal(t, InDatacenter, plan.ReducerRule)
	assert.Same(t, &plan.StagesOf(0)[1].Reduce.Partitions[0], &plan.StagesOf(2)[1].Reduce.Partitions[0])

	assert.Equal(t, BySlots, mustParse(t, unreduced, "jobs.reduce.placement=slots").Plan().ReducerRule)
	assert.Equal(t, mustParse(t, unreduced), mustParse(t, unreduced+"  reduce: {tasks: 2}", "jobs.reduce=none"))
}

func TestOutputIsSwept(t *testing.T) {
	points, err := parseSweep(unreduced + "sweep: [{key: jobs.reduce.output, values: [10%, 250%, real]}]")
	require.NoError(t, err)
	for i, want := range []Output{{Share: 0.1}, {Share: 2.5}, {Real: true}} {
		requireReadsBack(t, points[i])
		assert.Equal(t, want, *points[i].Plan().StagesOf(0)[0].Output)
	}
}

func TestStagesReadStages(t *testing.T) {
	s := mustParse(t, joined+"    - {name: c, after: top, blocks: 2}\n    - {name: d, after: c, reduce: {tasks: 2}}\n")
	assert.Equal(t, []string{
		"a after []: 12 maps > 30%",
		"b after []: 12 maps > 5%",
		`join after [0 1]: 0 maps, 4 reduce [0 1] at 8MB/s "" > 100%`,
		`top after [2]: 0 maps, 1 reduce [2] at 8MB/s "sort | head"`,
		"c after [3]: 2 maps > 30%",
		`c-reduce after [4]: 0 maps, 4 reduce [4] at 8MB/s ""`,
		"d after [5]: 12 maps > 30%",
		`d-reduce after [6]: 0 maps, 2 reduce [6] at 8MB/s ""`,
	}, outline(t, s, 0))

	s = mustParse(t, joined, "jobs.reduce.output=real", "jobs.stages.1.output=real")
	assert.Contains(t, outline(t, s, 0)[2], "> real")
}

func TestOutputsShareAHashOnlyIfTheyAreReadTogether(t *testing.T) {
	s := mustParse(t, joined+"    - {name: again, reads: a}\n    - {name: last, reads: [top, again]}\n")
	var seeds []uint64
	for _, stage := range s.Plan().StagesOf(0)[:5] {
		seeds = append(seeds, stage.Output.HashSeed)
	}
	assert.Equal(t, []uint64{0, 0, 2, 3, 3}, seeds)
}

func TestAWorkloadsReducerRunsInItsJobsAlone(t *testing.T) {
	s := mustParse(t, unreduced, "workload=[{speed: 1MB/s}, {kind: command, command: cat, reducer: uniq -c, speed: 2MB/s}]")
	want := [][]string{
		{" after []: 12 maps"},
		{"map after []: 12 maps > 100%", `reduce after [0]: 0 maps, 1 reduce [0] at 2MB/s "uniq -c"`},
	}
	for i, job := range s.Plan().Jobs {
		assert.Equal(t, want[job.Workload], outline(t, s, i))
	}
}

func TestReducersChangeNoMapAndNoArrival(t *testing.T) {
	times := func(p Plan) (all [][2]float64) {
		for stage := range p.AllStages {
			for i := range stage.Blocks {
				actual, estimate, _ := p.Times(stage, i)
				all = append(all, [2]float64{actual, estimate})
			}
		}
		return all
	}
	const twoStages = "jobs.stages=[{name: a, set: set1}, {name: b, set: set2}]"
	for _, pair := range [][2]Scenario{
		{mustParse(t, unreduced), mustParse(t, unreduced, "jobs.reduce.tasks=5")},
		{mustParse(t, unreduced, twoStages), mustParse(t, joined, twoStages)},
		{mustParse(t, unreduced, twoStages), mustParse(t, joined)},
	} {
		without, with := pair[0].Plan(), pair[1].Plan()
		assert.Greater(t, with.CountTasks(), without.CountTasks())
		assert.Equal(t, without.Jobs, with.Jobs)
		assert.Equal(t, without.Sets, with.Sets)
		assert.Equal(t, times(without), times(with))
	}
}

func TestSkewedPartitionsFollowZipf(t *testing.T) {
	s := mustParse(t, unreduced, "jobs.reduce={tasks: 3, skew: 1}")
	var sizes []int64
	for _, partition := range s.Plan().StagesOf(0)[1].Reduce.Partitions {
		sizes = append(sizes, partition.Of(1100))
	}
	assert.Equal(t, []int64{600, 300, 200}, sizes)
}

func TestReducersFollowTheJobsSize(t *testing.T) {
	reducers := func(s Scenario) (counts []int) {
		requireReadsBack(t, s)
		for stage := range s.Plan().AllStages {
			if stage.Reduce != nil {
				counts = append(counts, len(stage.Reduce.Partitions))
			}
		}
		return counts
	}
	// The trace's jobs have 3, 1, 5, 2, 1 and 90 blocks of 1MB.
	s := mustParse(t, replayed, "jobs.reduce={output: 50%, bytes_per_task: 1MB, tasks: 20}")
	assert.Equal(t, []int{2, 1, 3, 1, 1, 20}, reducers(s))

	// join reads 30% and 5% of 12MB, and top half of that.
	s = mustParse(t, joined, "jobs.count=1", "jobs.reduce={output: 30%, bytes_per_task: 1MB}",
		"jobs.stages.2.output=50%", "jobs.stages.3.reduce={}")
	assert.Equal(t, []int{5, 3}, reducers(s))
}

func TestATracesShuffleBytesAreUsedOnRequest(t *testing.T) {
	shuffles := func(s Scenario) (bytes []float64) {
		requireReadsBack(t, s)
		plan := s.Plan()
		for job := range plan.Jobs {
			if stages := plan.StagesOf(job); len(stages) > 1 {
				bytes = append(bytes, stages[0].Output.Share*float64(stages[0].Blocks)*1e6)
			}
		}
		return bytes
	}
	s := mustParse(t, replayed, "jobs.reduce.output=trace")
	assert.InDeltaSlice(t, []float64{5, 1}, shuffles(s), 1e-9, "the other jobs shuffled nothing")
	s = mustParse(t, replayed, "jobs.reduce.output=trace", "jobs.trace.max_blocks=9")
	assert.InDeltaSlice(t, []float64{5, 0.1}, shuffles(s), 1e-9, "a job that is cut shuffles less")
}

func TestMeasuredSizesReplaceThoseOfOneJob(t *testing.T) {
	s := mustParse(t, unreduced, "jobs.reduce={tasks: 2, output: real}")
	s.Measured = map[StageKey]Measured{{1, 0}: {OutputBytes: []int64{7, 9}}, {1, 1}: {InputBytes: []int64{12, 4}}}
	plan := s.Plan()
	assert.Equal(t, int64(9), plan.StagesOf(1)[0].Output.Of(1, 1e6))
	assert.Equal(t, []Partition{{0, 0.75}, {0.75, 1}}, plan.StagesOf(1)[1].Reduce.Partitions)
	assert.Nil(t, plan.StagesOf(2)[0].Output.Bytes)
	assert.Equal(t, []Partition{{0, 0.5}, {0.5, 1}}, plan.StagesOf(2)[1].Reduce.Partitions)
}

func TestEachMistakeInAShuffleGetsOneMessage(t *testing.T) {
	for reduce, want := range map[string]string{
		"tasks: 0":                          "use 1 to 100000",
		"output: 0.3":                       "%",
		"output: rael":                      "or real or trace",
		"output: trace":                     "there is no jobs.trace",
		"skew: 1":                           "has no effect on one reducer",
		"placement: inputs":                 `did you mean "input"?`,
		"output: real, bytes_per_task: 1MB": "not known in time",
	} {
		requireOneProblem(t, unreduced+"  reduce: {"+reduce+"}\n", 9, want)
	}
	for stage, want := range map[string]string{
		"name: c, reads: jion":              `did you mean "join"?`,
		"name: c, reads: c":                 "none could start: c reads c",
		"name: c, reads: a, set: set1":      "which read no blocks",
		"name: c, reads: a, output: 5%":     "no stage reads this one",
		"name: c, output: trace":            "a trace records no stages",
		"name: c, reduce: {placement: any}": `"placement"`,
	} {
		requireOneProblem(t, joined+"    - {"+stage+"}\n", 15, want)
	}
	edited := func(old, with string) string { return strings.Replace(joined, old, with, 1) }
	requireOneProblem(t, edited("output: 5%", "output: real"), 13, "one's output is real")
	requireOneProblem(t, edited("set1", "set1, after: top"), 11, "a after top reads join reads a")
	requireOneProblem(t, edited("set1", "set1, reduce: {tasks: 2}"), 11, "another stage reads these maps")
	requireOneProblem(t, edited("set1", "set1, output: 1%"), 9, "every stage that it is for has its own")
	requireOneProblem(t, edited("[a, b]", "[a, b], reduce: {tasks: 2}"), 9, "every stage that it is for has its own")
	requireOneProblem(t, edited("name: top", "name: c-reduce")+"    - {name: c}\n", 14, "the reducers that follow c")
	requireOneProblem(t, edited("times: pareto", "reducer: cat"), 4, "set kind to command")
	requireOneProblem(t, edited("times: pareto", "kind: command, command: cat, reducer: cat"), 4,
		"no stage's reducers would run it", "jobs.stages.2.reduce.command=uniq")
	requireOneProblem(t, unreduced+"  reduce: {tasks: 100000}\n", 9, "up to 100012000 tasks", "jobs.count=1000")
	requireOneProblem(t, unreduced+"  reduce: {}\n", 9, "are scheduled as 1200000 jobs", "jobs.count=600000")
}
