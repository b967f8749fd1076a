package testbed

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/edgeagent/api"
	"rundata/testbed/engine"
	"rundata/topologies"
)

func changed(change func(*topologies.Node)) topologies.Topology {
	topology := pair
	topology.Nodes = slices.Clone(pair.Nodes)
	change(&topology.Nodes[far])
	return topology
}

func TestALimitThatTheKernelDroppedIsAnError(t *testing.T) {
	node := pair.Nodes[far]
	good := &api.Status{CpuQuota: quota(node, DefaultSpeed), MemoryLimit: int64(node.Memory) - 4096}
	require.NoError(t, verifyLimits(node, good.CpuQuota, good))
	require.ErrorContains(t, verifyLimits(node, good.CpuQuota, &api.Status{MemoryLimit: good.MemoryLimit}), "CPU quota")
	require.ErrorContains(t, verifyLimits(node, good.CpuQuota, &api.Status{CpuQuota: good.CpuQuota}), "memory limit")
}

func TestOnlyRatesAndSlowdownsMayDifferFromTheCluster(t *testing.T) {
	require.NoError(t, Fits(pair, changed(func(n *topologies.Node) { n.Link, n.Slowdown = topologies.Symmetric(1e6), 9 })))
	require.ErrorContains(t, Fits(pair, changed(func(n *topologies.Node) { n.Cores = 4 })), "far (west, 4 cores")
	require.ErrorContains(t, Fits(pair, topologies.Topology{Nodes: pair.Nodes[:2]}), "2 edges, not 1")
}

func TestUnsuitableHostsAreRefusedByCause(t *testing.T) {
	good := engine.Host{OS: "linux", CPUQuotas: true, MemoryLimits: true}
	require.NoError(t, suits(good))
	for cause, spoil := range map[string]func(*engine.Host){
		"Linux":      func(h *engine.Host) { h.OS = "windows" },
		"CPU quotas": func(h *engine.Host) { h.CPUQuotas = false },
	} {
		host := good
		spoil(&host)
		require.ErrorContains(t, suits(host), cause)
	}
	assert.ErrorContains(t, CheckTopology(changed(func(n *topologies.Node) { n.Memory = 64 << 20 })), "at least 256MiB")
}
