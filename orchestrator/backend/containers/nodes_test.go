package containers

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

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
	assert.Less(t, result.Checks.Verdict.LinkExcess, 0.02)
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
	require.ErrorIs(t, err, core.ErrUnreachable)
	require.ErrorContains(t, err, "edge3")
}

// The four blocks share a link for 2 s, and their reader is frozen long after their first bytes.
func testStalledTransfer(t *testing.T, runner *Runner) {
	var frozen errgroup.Group
	var status int
	freeze := sync.OnceFunc(func() {
		frozen.Go(func() (err error) {
			command := []string{"sh", "-c", "sleep 0.7; killall -STOP rundata-agent; sleep 0.5; killall -CONT rundata-agent"}
			status, err = runner.Testbed.Exec(t.Context(), "master", command, strings.NewReader(""), io.Discard, io.Discard)
			return err
		})
	})
	result, err := runner.Run(t.Context(), written(t, `
policies: [aggregation]
data: {blocks: 4, block_size: 50MB, placement: weighted, weights: [1, 0, 0]}
workload: {speed: 10MB/s}
jobs: {count: 1}
`), func(core.Event) { freeze() })
	require.NoError(t, frozen.Wait())
	require.Zero(t, status)
	require.NoError(t, err)
	assert.Greater(t, result.Checks.Verdict.JobLag, 0.1)
	assert.False(t, result.Checks.Faithful)
}

// This follows a trial that left a link cut.
func testUnplannedDeaths(t *testing.T, runner *Runner) {
	strike := sync.OnceFunc(func() {
		for node, command := range map[string]string{"edge1": "killall -STOP rundata-agent", "edge2": "killall -KILL java"} {
			status, err := runner.Testbed.Exec(t.Context(), node, strings.Fields(command), strings.NewReader(""), io.Discard, io.Discard)
			require.NoError(t, err)
			require.Zero(t, status)
		}
	})
	result, err := runner.Run(t.Context(), eventful(t, "localopt", `
jobs: {count: 2, arrival: after-previous}
give_up_after: 1h
`), func(core.Event) { strike() })
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	assert.False(t, result.Checks.Faithful)
	assert.Contains(t, result.Checks.Verdict.String(), "edge1: lost the node: its agent was silent for 30s")
	assert.Contains(t, result.Checks.Verdict.String(), "edge2: lost the node: its DataNode has stopped")
}
