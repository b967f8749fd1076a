package workloads

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads/work"
)

// withWorkload puts the text on line 4.
func withWorkload(text string) string { return strings.Replace(least, "{speed: 2MB/s}", text, 1) }

func TestJobsAreDealtWorkloadsByTheirShares(t *testing.T) {
	dealt := func(workloads string) map[string]int {
		s, err := parse(withWorkload(workloads), "jobs.count=10")
		require.NoError(t, err)
		requireReadsBack(t, s)
		plan, counts := s.Plan(), map[string]int{}
		for job := range plan.Jobs {
			counts[plan.Workloads[plan.Jobs[job].Workload].Name]++
			seconds, _, _ := timesOf(plan, job, 0)
			require.Equal(t, map[work.Kind]float64{work.Grep: 0.25, work.Pairs: 2}[plan.StagesOf(job)[0].Work.Kind], seconds)
		}
		return counts
	}
	const grep, pairs = "{kind: grep, pattern: a, speed: 4MB/s", "{kind: pairs, speed: 0.5MB/s"
	assert.Equal(t, map[string]int{"grep": 5, "pairs": 5}, dealt("["+grep+"}, "+pairs+"}]"))
	assert.Equal(t, map[string]int{"grep": 7, "pairs": 3}, dealt("["+grep+", share: 72%}, "+pairs+", share: 28%}]"))
	assert.Equal(t, map[string]int{"pairs": 10}, dealt("["+grep+", share: 0%}, "+pairs+", share: 100%}]"))
}

func TestABlockThatIsHeavyStaysSoUnderEveryWorkload(t *testing.T) {
	s, err := parse(withWorkload("[{name: a, speed: 1MB/s, times: pareto}, {name: b, speed: 2MB/s, times: pareto}]"),
		"jobs.stages=[{name: a, workload: a}, {name: b, workload: b}]")
	require.NoError(t, err)
	plan := s.Plan()
	for block := range 12 {
		first, _, _ := plan.Times(&plan.StagesOf(0)[0], block)
		second, _, _ := plan.Times(&plan.StagesOf(0)[1], block)
		assert.Equal(t, first/2, second)
	}
}

func TestACommandComesBackExactlyAsTyped(t *testing.T) {
	s, err := parse(withWorkload("\n  kind: command\n  speed: 1MB/s\n  command: |\n    awk '{print $1 \"\\t#\"}' |\n      sort \n"))
	require.NoError(t, err)
	assert.Equal(t, "awk '{print $1 \"\\t#\"}' |\n  sort \n", s.Workloads[0].Work.Command)
	requireReadsBack(t, s)
}

func TestAPatternKeepsItsSpaces(t *testing.T) {
	s, err := parse(withWorkload("{kind: grep, pattern: ' the ', speed: 1MB/s}"))
	require.NoError(t, err)
	assert.Equal(t, " the ", s.Workloads[0].Work.Pattern)
	requireReadsBack(t, s)
}

func TestEachMistakeInAWorkloadGetsOneMessage(t *testing.T) {
	for text, want := range map[string]string{
		"{kind: grepp, pattern: a, speed: 1MB/s}":                                   `did you mean "grep"?`,
		"{kind: grep, speed: 1MB/s}":                                                "pattern is missing",
		"{kind: grep, pattern: (a, speed: 1MB/s}":                                   "is not a regular expression",
		`{kind: grep, pattern: "a\n", speed: 1MB/s}`:                                "has a line end",
		"{command: wc, speed: 1MB/s}":                                               "remove it, or set kind to command",
		"[{speed: 1MB/s}, {speed: 2MB/s}]":                                          `two workloads are named "wordcount"`,
		"[{speed: 1MB/s, share: 70%}]":                                              "the shares add up to 70%",
		"[{speed: 1MB/s, share: 100%}, {kind: pairs, speed: 2MB/s}]":                "no job would run it",
		"{kind: command, command: " + strings.Repeat("x", 5000) + ", speed: 1MB/s}": "write up to 4096 bytes",
	} {
		requireOneProblem(t, withWorkload(text), 4, want)
	}
}
