//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/testbed/image"
)

const twoNodes = "format: 1\nmaster: {cores: 2, link: 100Mbit/s}\nedges: [{cores: 1, link: 50Mbit/s}]\n"

// docker runs Docker's own client, which sees what rundata's might not.
func docker(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	c := exec.Command("docker", args...) // clean-ups outlive the test's context
	c.Stderr = &stderr
	output, err := c.Output()
	require.NoError(t, err, "docker %q: %s", args, &stderr)
	return strings.TrimSpace(string(output))
}

// remains lists the containers and networks whose names hold a cluster's. flags choose the engine.
func remains(t *testing.T, cluster string, flags ...string) []string {
	t.Helper()
	filter := "--filter=name=" + strings.TrimPrefix(cluster, "--name=")
	return strings.Fields(docker(t, append(flags, "ps", "--all", filter, "--format={{.Names}}")...) + " " +
		docker(t, append(flags, "network", "ls", filter, "--format={{.Name}}")...))
}

func TestClustersSideBySideTouchNothingElse(t *testing.T) {
	first := newCluster(t)
	second, name := first+"-net", strings.TrimPrefix(first, "--name=")
	t.Cleanup(func() { rundata(t, 0, "down", second) })
	dir := t.TempDir()
	topology := writeFile(t, dir, "two.yaml", twoNodes)
	ups := []*invocation{command("up", topology, first), command("up", topology, second)}
	for _, up := range ups {
		require.NoError(t, up.Start())
	}
	for _, up := range ups {
		require.NoError(t, up.Wait(), &up.stderr)
	}
	tag, err := image.Tag()
	require.NoError(t, err)
	bystander := "rundata." + name + ".edge2"
	docker(t, "network", "create", bystander)
	t.Cleanup(func() { docker(t, "network", "rm", bystander) })
	docker(t, "run", "--detach", "--name", bystander, "--network", bystander, tag)
	t.Cleanup(func() { docker(t, "rm", "--force", bystander) })

	put := command("exec", second, "edge1", "--", "hdfs", "dfs", "-put", "-", "/note")
	put.Stdin = strings.NewReader("b\na\nb\n")
	require.NoError(t, put.Run(), &put.stderr)
	assert.Contains(t, rundata(t, 1, "exec", first, "master", "--", "hdfs", "dfs", "-cat", "/note").stderr.String(), "No such file")
	nameNode := nodesOf(t, second)[0].Address
	for cluster, status := range map[string]int{first: 1, second: 0} {
		rundata(t, status, "exec", cluster, "edge1", "--", "nc", "-w", "1", nameNode, "8020", "-e", "true")
	}
	for _, node := range []string{"master", "edge1"} {
		assertUnprivileged(t, "rundata."+name+"."+node)
	}

	scenario := writeFile(t, dir, "brief.yaml", "format: 1\ntopology: two.yaml\npolicies: [aggregation]\n"+
		"data: {blocks: 2, block_size: 1MB}\nworkload: {speed: 2MB/s}\njobs: {count: 2, arrival: after-previous}\n")
	assertNeverListens(t, command("run", scenario, first, "--out", filepath.Join(dir, "out")))
	rundata(t, 0, "down", first)

	prefix := "rundata." + name + "-net."
	assert.ElementsMatch(t, []string{bystander, bystander, prefix + "master", prefix + "edge1", "rundata-" + name + "-net-net"}, remains(t, first))
	assert.Equal(t, "true", docker(t, "inspect", "--type=container", "--format={{.State.Running}}", bystander))
	said := rundata(t, 0, "exec", second, "master", "--", "bash", "-ec",
		"hdfs dfs -cat /note | grep . | tr a-z A-Z | sort | uniq | awk '{printf $1}' | wc -c; hdfs fsck /note -files -blocks -locations").stdout.String()
	assert.Regexp(t, `(?s)^2\n.*\[`+nodesOf(t, second)[1].Address+`:.*is HEALTHY`, said)
}

func assertUnprivileged(t *testing.T, container string) {
	t.Helper()
	type grants struct {
		Privileged, PublishAllPorts    bool
		CapAdd, Binds, SecurityOpt     []string
		PortBindings                   map[string]any
		Devices, Mounts                []any
		PidMode, IpcMode, CgroupnsMode string
	}
	var got struct {
		grants
		NetworkMode string
	}
	require.NoError(t, json.Unmarshal([]byte(docker(t, "inspect", "--format={{json .HostConfig}}", container)), &got))
	for i, capability := range got.CapAdd {
		got.CapAdd[i] = strings.TrimPrefix(capability, "CAP_")
	}
	assert.Empty(t, got.PortBindings)
	got.PortBindings = nil
	assert.Equal(t, grants{CapAdd: []string{"NET_ADMIN", "NET_RAW"}, IpcMode: "private", CgroupnsMode: "private"}, got.grants)
	assert.Equal(t, "true", docker(t, "network", "inspect", "--format={{.Internal}}", got.NetworkMode))
}

// assertNeverListens runs a command, and watches it and the policy that it starts for listening ports.
func assertNeverListens(t *testing.T, c *invocation) {
	t.Helper()
	require.NoError(t, c.Start())
	ended := make(chan error)
	go func() { ended <- c.Wait() }()
	watched := map[int]bool{}
	for {
		select {
		case err := <-ended:
			require.NoError(t, err, &c.stderr)
			assert.GreaterOrEqual(t, len(watched), 2, "the policy was seen too")
			return
		case <-time.After(100 * time.Millisecond):
		}
		processes, err := procfs.AllProcs()
		require.NoError(t, err)
		for _, process := range processes {
			if stat, err := process.Stat(); err == nil && (stat.PID == c.Process.Pid || stat.PPID == c.Process.Pid) {
				watched[stat.PID] = true
				assert.Empty(t, listeningPorts(t, process), stat.Comm)
			}
		}
	}
}

func listeningPorts(t *testing.T, process procfs.Proc) (ports []uint64) {
	t.Helper()
	const listening = 10
	proc, err := procfs.NewDefaultFS()
	require.NoError(t, err)
	sockets, err := proc.NetTCP() //nolint:staticcheck // Deprecated as slow on busy hosts, which does not matter here.
	require.NoError(t, err)
	overIPv6, _ := proc.NetTCP6()               //nolint:staticcheck // As above. A kernel may lack it.
	files, _ := process.FileDescriptorTargets() // it may have ended
	for _, socket := range append(sockets, overIPv6...) {
		if socket.St == listening && slices.Contains(files, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			ports = append(ports, socket.LocalPort)
		}
	}
	return ports
}

func killAfter(t *testing.T, delay time.Duration, args ...string) {
	t.Helper()
	c := command(args...)
	require.NoError(t, c.Start())
	time.Sleep(delay)
	require.NoError(t, c.Process.Signal(os.Kill))
	_ = c.Wait() // it was killed, or had finished
}

// killOnceNetworked kills a command some time after it has made its network.
func killOnceNetworked(t *testing.T, delay time.Duration, victim, topology, cluster string) {
	t.Helper()
	c := command(victim, topology, cluster)
	require.NoError(t, c.Start())
	filter := "--filter=name=" + strings.TrimPrefix(cluster, "--name=")
	for deadline := time.Now().Add(time.Minute); docker(t, "network", "ls", "--quiet", filter) == ""; {
		require.True(t, time.Now().Before(deadline), "%s made no network", victim)
	}
	time.Sleep(delay)
	_ = c.Process.Kill() // it may have ended
	_ = c.Wait()
}

func TestDownLeavesNothingWheneverACommandWasKilled(t *testing.T) {
	cluster := newCluster(t)
	topology := writeFile(t, t.TempDir(), "two.yaml", twoNodes)
	rundata(t, 0, "doctor", topology, cluster)
	random := rand.New(rand.NewPCG(1, 1))
	left := map[string]int{}
	for round := range 6 {
		victim := []string{"up", "doctor"}[round%2]
		delay := time.Duration((float64(round/2) + random.Float64()) * float64(400*time.Millisecond))
		if round < 2 { // perhaps in the trial of the kernel
			killAfter(t, delay, victim, topology, cluster)
		} else {
			killOnceNetworked(t, delay-400*time.Millisecond, victim, topology, cluster)
		}
		left[victim] += len(remains(t, cluster))
		killAfter(t, time.Duration(random.Float64()*float64(300*time.Millisecond)), "down", cluster)
		rundata(t, 0, "down", cluster)
		require.Empty(t, remains(t, cluster), "%s was killed after %v", victim, delay)
	}
	assert.Positive(t, min(left["up"], left["doctor"]), "some kills must have left something to remove")
}
