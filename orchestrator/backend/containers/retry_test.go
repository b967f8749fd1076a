package containers

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/results"
	"rundata/orchestrator/results/verdict"
	"rundata/workloads"
)

// outcome is how one attempt goes.
type outcome struct {
	jobTime, slotLag float64
	failedTasks      int
	wrongCounts      bool
}

// retry plays the outcomes in turn, and returns the slow motion of each attempt that was made.
func retry(t *testing.T, retries int, ruledOut error, outcomes ...outcome) (_ results.Run, slowMotions []float64) {
	t.Helper()
	scenario, err := workloads.Load("smoke", nil)
	require.NoError(t, err)
	result, err := retrier{
		retries: retries,
		allows:  func(float64) error { return ruledOut },
		phase:   func(string) {},
		attempt: func(slowMotion float64) (result results.Record, _ error) {
			o := outcomes[len(slowMotions)]
			slowMotions = append(slowMotions, slowMotion)
			judged := verdict.Judge(verdict.Evidence{
				SlotLag: o.slotLag, FailedTasks: o.failedTasks, LinkReached: 1, SpareCPU: 0.6, SlowMotion: slowMotion,
			})
			result.Scenario, result.Jobs = scenario, []core.Job{{Totals: core.Totals{End: o.jobTime}}}
			result.Checks = &results.Checks{CountsVerified: !o.wrongCounts, Faithful: judged.Faithful(), Verdict: judged}
			return result, nil
		},
	}.run(1)
	require.NoError(t, err)
	return results.Summarise(result), slowMotions
}

func TestTheFirstFaithfulAttemptIsKeptWhateverItsTime(t *testing.T) {
	run, slowMotions := retry(t, 3, nil, outcome{jobTime: 10, slotLag: 0.2}, outcome{jobTime: 11, failedTasks: 1}, outcome{jobTime: 30})
	assert.Equal(t, []float64{1, 2, 2}, slowMotions, "only a slow host calls for slower motion")
	assert.True(t, run.Faithful)
	assert.Equal(t, 30.0, run.MeanJCT)
	require.Len(t, run.Discarded, 2)
	assert.Equal(t, 10.0, run.Discarded[0].MeanJCT)
	assert.Equal(t, []string{"1 tasks failed and were run again"}, run.Discarded[1].Verdict.Causes)
}

func TestRetriesRunOut(t *testing.T) {
	late := outcome{jobTime: 10, slotLag: 0.2}
	run, slowMotions := retry(t, 2, nil, late, late, late)
	assert.Equal(t, []float64{1, 2, 4}, slowMotions)
	assert.False(t, run.Faithful)
	assert.Len(t, run.Discarded, 2)

	run, _ = retry(t, 0, nil, late)
	assert.Empty(t, run.Discarded)
}

func TestSlowMotionThatIsRuledOutIsNeitherUsedNorAdvised(t *testing.T) {
	late := outcome{jobTime: 10, slotLag: 0.2}
	run, slowMotions := retry(t, 1, errors.New("a link has delay"), late, late)
	assert.Equal(t, []float64{1, 1}, slowMotions)
	assert.Contains(t, run.Verdict.Advice, "a link has delay")
	assert.NotContains(t, run.Verdict.Advice, "--slow-motion")
}

func TestAWrongAnswerIsNeverDiscarded(t *testing.T) {
	run, _ := retry(t, 3, nil, outcome{jobTime: 10, slotLag: 0.2, wrongCounts: true})
	require.Error(t, run.Fault())
	assert.Empty(t, run.Discarded)
}

// A command that sleeps for 0.3 s is too slow for a task of 0.2 s on any host, and fits one of 0.8 s.
func testRetries(t *testing.T, runner *Runner) {
	trial := written(t, `
policies: [locality]
data: {blocks: 3, block_size: 2MB}
workload: {kind: command, command: 'sleep 0.3; wc -l', speed: 1.875MB/s}
jobs: {count: 1, arrival: after-previous}
`)
	defer func() { runner.Retries, runner.SlowMotion = 0, 1 }()
	runner.Retries = 4
	result, err := runner.Run(t.Context(), trial, nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.Faithful, result.Checks.Verdict)
	assert.InEpsilon(t, 3.2, result.Jobs[0].Time(), 0.05)
	require.NotEmpty(t, result.Checks.Discarded)
	assert.Greater(t, result.Checks.Discarded[0].MeanJCT, 4.8)

	runner.Retries, runner.SlowMotion = 0, 0
	result, err = runner.Run(t.Context(), trial, nil)
	require.NoError(t, err)
	assert.Greater(t, result.Checks.Verdict.SlowMotion, 2.0, "measuring the host finds that out beforehand")
}
