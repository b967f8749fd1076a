//go:build linux

package main

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onNodes does to some of a cluster's containers what a user, or a reboot, would.
func onNodes(t *testing.T, action, cluster string, nodes ...string) {
	t.Helper()
	args := strings.Fields(action)
	for _, node := range nodes {
		args = append(args, "rundata."+strings.TrimPrefix(cluster, "--name=")+"."+node)
	}
	docker(t, args...)
}

// failDuringRun does harm in the second of a run's trials, which would take minutes, and returns what the run then says.
func failDuringRun(t *testing.T, cluster string, harm func()) string {
	t.Helper()
	dir := t.TempDir()
	const common = "format: 1\ntopology: small\nscale: 1/16\npolicies: [aggregation]\ngive_up_after: 100h\n" +
		"data: {blocks: 3, block_size: 6MB}\nworkload: {speed: 2.6MB/s}\n"
	short := writeFile(t, dir, "short.yaml", common+"jobs: {count: 1, arrival: after-previous}\n")
	long := writeFile(t, dir, "long.yaml", common+"jobs: {count: 500, arrival: after-previous}\n")
	c := command("run", short, long, cluster, "--out", filepath.Join(dir, "out"))
	c.Stderr = nil
	progress, err := c.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	defer time.AfterFunc(2*time.Minute, func() { _ = c.Process.Kill() }).Stop()

	var said strings.Builder
	lines := bufio.NewScanner(io.TeeReader(progress, &said))
	for lines.Scan() && !strings.Contains(lines.Text(), "mean job time") { //nolint:revive // said gathers them
	}
	time.Sleep(time.Second)
	harm()
	_, _ = io.Copy(&said, progress)
	_ = c.Wait() // the status says it
	require.Equal(t, statusFailed, c.ProcessState.ExitCode(), said.String())
	assert.NotRegexp(t, `\b[0-9a-f]{12,}\b|connection refused`, said.String())
	return said.String()
}

func TestAStandingClusterSurvivesAReboot(t *testing.T) {
	cluster := newCluster(t)
	rundata(t, 0, "up", "small", cluster)
	before := nodesOf(t, cluster)
	rundata(t, 0, "exec", cluster, "edge3", "--", "sh", "-c", "echo mine | hdfs dfs -put - /notes")

	said := failDuringRun(t, cluster, func() { onNodes(t, "restart -t 0", cluster, "edge2") })
	assert.Contains(t, said, "the container of edge2 was stopped or restarted")
	status := rundata(t, 0, "status", cluster)
	assert.Regexp(t, `edge2\W+restarted`, status.stdout.String())
	assert.Contains(t, status.stderr.String(), "revives it")
	assert.Contains(t, rundata(t, 0, "exec", cluster, "edge2", "--", "true").stderr.String(), "revives it")
	assert.Contains(t, rundata(t, 0, "up", "small", cluster).stderr.String(), "Reviving cluster")

	// edge3 comes back first, and so with the address that the master had.
	onNodes(t, "stop -t 0", cluster, "master", "edge1", "edge2", "edge3")
	onNodes(t, "start", cluster, "edge3")
	assert.Contains(t, rundata(t, statusFailed, "exec", cluster, "master", "--", "true").stderr.String(), "revives it")
	summary, _ := play(t, 0, "run", "smoke", cluster, "--policy", "rundata", "--set", "jobs.count=1")
	assert.True(t, summary.Runs[0].CountsVerified)
	assert.Equal(t, "mine\n", rundata(t, 0, "exec", cluster, "edge1", "--", "hdfs", "dfs", "-cat", "/notes").stdout.String())
	for i, node := range nodesOf(t, cluster) {
		was := before[i]
		assert.Equal(t, []any{was.UpMbit, was.DownMbit, was.CPUQuota, true, false},
			[]any{node.UpMbit, node.DownMbit, node.CPUQuota, node.DataNode, node.Restarted}, node.Node)
	}

	said = failDuringRun(t, cluster, func() {
		assert.Contains(t, rundata(t, 0, "down", cluster).stderr.String(), "a run or another command was using cluster")
	})
	assert.Equal(t, 1, strings.Count(said, "rundata: "), said)
	assert.Contains(t, said, "was removed while this command was using it")
	assert.Empty(t, nodesOf(t, cluster))
	assert.Empty(t, rundata(t, 0, "down", cluster).stderr.String())
}

func TestARunClearsWhatARebootLeftAndNamesAnEdgeThatIsRemoved(t *testing.T) {
	cluster := newCluster(t)
	killed := startUntil(t, "Starting and warming HDFS", "run", "smoke", cluster, "--out", filepath.Join(t.TempDir(), "out"))
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	onNodes(t, "stop -t 0", cluster, "master", "edge1", "edge2", "edge3")

	said := failDuringRun(t, cluster, func() { onNodes(t, "rm -f", cluster, "edge2") })
	assert.Contains(t, said, "Removing what an interrupted command left")
	assert.Contains(t, said, "the container of edge2 was removed")
	assert.Empty(t, nodesOf(t, cluster))
}
