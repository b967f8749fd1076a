package containers

import (
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
)

// eventful has four blocks on each edge, of which a core there counts one in 6.9 s.
func eventful(t *testing.T, policy, rest string) experiment.Trial {
	t.Helper()
	return written(t, "policies: ["+policy+`]
data: {blocks: 12, block_size: 6MB}
workload: {speed: 2.6MB/s}
`+rest)
}

func testRateChange(t *testing.T, runner *Runner) {
	result, err := runner.Run(t.Context(), eventful(t, "aggregation", `
jobs: {count: 1, arrival: after-previous}
events: [{at: 0s, link: edge2, up: 8Mbit/s}]
`), nil)
	require.NoError(t, err)
	// 24 MB at 1 MB/s, less headers. At the topology's rate the job takes 7 s.
	assert.Greater(t, result.Jobs[0].Time(), 24.0)
	status, err := runner.cluster.Agents[2].Status(t.Context())
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{1e6, 6.25e6}, []float64{float64(status.Up), float64(status.Down)}, 1)
}

func testOutages(t *testing.T, runner *Runner) {
	result, err := runner.Run(t.Context(), eventful(t, "rundata", `
jobs: {count: 2, arrival: after-previous}
give_up_after: 1h
events:
  - {at: 1s, cut: edge1}
  - {at: 2s, kill: edge2}
  - {at: 3s, restart: edge2}
  - {at: 30s, restore: edge1}
`), nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	assert.Zero(t, result.BlocksLost)
	assert.Greater(t, result.Jobs[0].Time(), 30.0)
	evidence := result.Checks.Verdict.Evidence
	assert.Zero(t, evidence.FailedTasks+evidence.FailedMoves+len(evidence.LostNodes), "planned outages are no fault of the host")
	// No DataNode starts in the 63 real milliseconds that this outage has.
	assert.Contains(t, result.Checks.Verdict.String(), "came late")
}

func testUnreachableBlock(t *testing.T, runner *Runner) {
	_, err := runner.Run(t.Context(), eventful(t, "locality", `
jobs: {count: 1, arrival: after-previous}
give_up_after: 15s
events: [{at: 1s, cut: edge3}]
`), nil)
	require.ErrorContains(t, err, "edge3")
	require.ErrorContains(t, err, "15")
}

// This follows a trial that left a link cut.
func testFrozenAgent(t *testing.T, runner *Runner) {
	runner.silence = time.Second
	defer func() { runner.silence = 0 }()
	freeze := sync.OnceFunc(func() {
		status, err := runner.Testbed.Exec(t.Context(), "edge1", []string{"killall", "-STOP", "rundata-agent"}, strings.NewReader(""), io.Discard, io.Discard)
		require.NoError(t, err)
		require.Zero(t, status)
	})
	result, err := runner.Run(t.Context(), eventful(t, "localopt", `
jobs: {count: 2, arrival: after-previous}
give_up_after: 1h
`), func(core.Event) { freeze() })
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	assert.False(t, result.Checks.Faithful)
	assert.Contains(t, result.Checks.Verdict.String(), "edge1: lost its agent")
}
