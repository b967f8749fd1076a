//go:build linux

package testbed

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"rundata/edgeagent/api"
	"rundata/testbed/testbedtest"
	"rundata/topologies"
)

// BenchmarkStart brings up the first edges of fifty, with their agents running
// as in a run. The memory is the containers', and idle-cores the whole host's.
func BenchmarkStart(b *testing.B) {
	testbedtest.Require(b)
	fifty, err := topologies.Load("fifty")
	require.NoError(b, err)
	bed, err := Connect(b.Context(), testbedtest.Name(), func(string) {})
	require.NoError(b, err)
	defer bed.Close()
	require.NoError(b, bed.survey(b.Context()))
	_, err = bed.ensureImage(b.Context())
	require.NoError(b, err)

	for _, edges := range []int{10, 25, 50} {
		b.Run(fmt.Sprintf("edges=%d", edges), func(b *testing.B) {
			for b.Loop() {
				c, err := bed.Open(b.Context(), topologies.Topology{Name: fifty.Name, Nodes: fifty.Nodes[:1+edges]})
				require.NoError(b, err)
				b.StopTimer()
				reportSize(b, c)
				b.StartTimer()
			}
		})
	}
}

func reportSize(b *testing.B, c *Cluster) {
	ctx := context.Background()
	defer func() { require.NoError(b, c.Close(ctx)) }()
	const rest = 3 * time.Second // a DataNode's heartbeat
	before, err := c.Agents[master].HostCPU(ctx)
	require.NoError(b, err)
	time.Sleep(rest)
	after, err := c.Agents[master].HostCPU(ctx)
	require.NoError(b, err)
	busy := func(cpu *api.HostCPU) time.Duration { return cpu.Total.AsDuration() - cpu.Idle.AsDuration() }
	b.ReportMetric(float64(busy(after)-busy(before))/float64(rest), "idle-cores")

	var all, edges atomic.Int64
	require.NoError(b, c.Each(ctx, func(ctx context.Context, node int, _ *api.Client) error {
		inUse, err := c.members[node].host.docker.MemoryInUse(ctx, c.members[node].container.ID)
		if all.Add(inUse); node != master {
			edges.Add(inUse)
		}
		return err
	}))
	b.ReportMetric(gibibytes(all.Load()), "GiB")
	b.ReportMetric(float64(edges.Load()>>20)/float64(len(c.members)-1), "MiB/edge")
}
