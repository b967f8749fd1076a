package workloads

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const staged = `format: 1
topology: small
data: {sets: 2, blocks: 12, block_size: 1MB}
workload: [{name: quick, speed: 4MB/s}, {name: slow, speed: 1MB/s}]
events: [{at: 1s, add: edge1, blocks: 1, set: set2}]
jobs:
  count: 2
  arrival: fixed
  gap: 7s
  stages:
    - {name: join, after: [left, right], workload: slow, set: set2, blocks: 3}
    - {name: left, workload: quick, set: set1}
    - {name: right, workload: quick, set: set2}
`

func TestStagesComeAfterThoseThatTheyWaitFor(t *testing.T) {
	s, err := parse(staged)
	require.NoError(t, err)
	requireReadsBack(t, s)
	plan := s.Plan()
	quick, slow := &plan.Workloads[0].Work, &plan.Workloads[1].Work
	stages := plan.StagesOf(1)
	assert.Equal(t, []JobStage{
		{Job: 1, Index: 0, Name: "left", Blocks: 12, Work: quick, draw: 3},
		{Job: 1, Index: 1, Name: "right", Set: 1, Blocks: 12, Grows: true, Work: quick, draw: 4},
		{Job: 1, Index: 2, Name: "join", After: []int{0, 1}, Set: 1, Workload: 1, Blocks: 3, Work: slow, draw: 5},
	}, stages)
	assert.Equal(t, 7.0, plan.Jobs[1].Gap)
	assert.Equal(t, "stage join of job 1", stages[2].String())

	s, err = parse(staged, "jobs.stages=[]")
	require.NoError(t, err)
	assert.Equal(t, "job 1", s.Plan().StagesOf(1)[0].String())
}

func TestUtilisationCountsEveryStage(t *testing.T) {
	s, err := parse(staged, "jobs.utilisation=50%")
	require.NoError(t, err)
	const work, slowdown, slots = 12*0.25 + 12*0.25 + 3*1, 3, 6
	assert.InDelta(t, work*slowdown/(0.5*slots), s.Plan().Jobs[1].Gap, 1e-9)
}

func TestEachMistakeInAStageGetsOneMessage(t *testing.T) {
	for stage, want := range map[string]string{
		"workload: slow":            "name is missing",
		"name: left":                `two stages are named "left"`,
		"name: last, after: jion":   `did you mean "join"?`,
		"name: last, after: last":   "none could start: last after last",
		"name: last, workload: slw": `did you mean "slow"?`,
		"name: last, set: set3":     "they are set1 to set2",
		"name: last, blocks: 13":    "a stage cannot read 13",
	} {
		requireOneProblem(t, staged+"    - {"+stage+"}\n", 14, want)
	}
	requireOneProblem(t, strings.Replace(staged, "name: left,", "name: left, after: join,", 1), 11, "join after left after join")
	requireOneProblem(t, staged, 10, "are scheduled as 1200000 jobs", "jobs.count=400000")
	requireOneProblem(t, strings.ReplaceAll(staged, "MB/s}", "MB/s, share: 50%}"), 4, "the shares have no effect")
}
