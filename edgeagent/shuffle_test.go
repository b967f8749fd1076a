//go:build linux

package edgeagent_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"rundata/edgeagent/api"
	"rundata/testbed"
	"rundata/testbed/testbedtest"
	"rundata/topologies"
	"rundata/workloads/corpus"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

const master, east, west = 0, 1, 2

const edgeRate = 15 * topologies.Mbit

var trio = topologies.Topology{Name: "trio", Nodes: []topologies.Node{
	{Name: "master", Rack: "centre", Cores: 6, Memory: 1 << 30, Slowdown: 1, Link: topologies.Symmetric(200 * topologies.Mbit)},
	{Name: "east", Rack: "east", Cores: 3, Memory: 256 << 20, Slowdown: 1, Link: topologies.Symmetric(edgeRate)},
	{Name: "west", Rack: "west", Cores: 3, Memory: 256 << 20, Slowdown: 1, Link: topologies.Symmetric(edgeRate)},
}}

// cluster is real containers, which stand until the test ends.
type cluster struct {
	*testbed.Cluster
	bed *testbed.Testbed
}

func bringUp(t testing.TB, topology topologies.Topology) *cluster {
	t.Helper()
	testbedtest.Require(t)
	bed, err := testbed.Connect(t.Context(), testbedtest.Name(), func(string) {})
	require.NoError(t, err)
	t.Cleanup(bed.Close)
	c := &cluster{bed: bed}
	c.Cluster, err = bed.Open(t.Context(), topology)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close(context.Background())) })
	require.NoError(t, c.Each(t.Context(), func(ctx context.Context, _ int, agent *api.Client) error {
		return agent.Install(ctx, nil)
	}))
	return c
}

func (c *cluster) name(node int) string { return c.Topology().Nodes[node].Name }

func (c *cluster) shell(ctx context.Context, node int, argv []string, input []byte) ([]byte, error) {
	var printed bytes.Buffer
	status, err := c.bed.Exec(ctx, c.name(node), argv, bytes.NewReader(input), &printed, &printed)
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d: %s", status, &printed)
	}
	return printed.Bytes(), err
}

// runMap counts a text of the node's own, and keeps the output under the node's number.
func (c *cluster) runMap(t testing.TB, node int) (plain wordcount.Counts, outputBytes int64) {
	t.Helper()
	text, err := corpus.Generate(uint64(node), 1, 100_000).Read(0)
	require.NoError(t, err)
	path := "/test/" + c.name(node)
	require.NoError(t, c.Agents[node].Put(t.Context(), path, text))
	task := &api.Task{Id: int64(node), Path: path, Speed: 1e9, Scale: 1, KeepOutput: true}
	result, err := c.Agents[node].Run(t.Context(), task)
	require.NoError(t, err)
	require.Empty(t, result.Error)
	plain = wordcount.Counts{}
	plain.AddPlain(text)
	return plain, result.OutputBytes
}

// reducerOf reads all keys of the nodes' maps. Parts are padded unless the size is 0.
func (c *cluster) reducerOf(padded int64, nodes ...int) *api.Reducer {
	reducer := &api.Reducer{Id: 1000, To: 1, ParallelFetches: 5}
	for _, node := range nodes {
		source := &api.Source{Node: c.name(node), Tasks: []int64{int64(node)}}
		if padded > 0 {
			source.PaddedBytes = &padded
		}
		reducer.Sources = append(reducer.Sources, source)
	}
	return reducer
}

func (c *cluster) reduce(t testing.TB, node int, reducer *api.Reducer) *api.ReducerResult {
	t.Helper()
	result, err := c.Agents[node].Reduce(t.Context(), reducer, func(time.Duration) {})
	require.NoError(t, err)
	return result
}

// TestShuffle shares one cluster among its subtests, since starting it is most of their time.
func TestShuffle(t *testing.T) {
	c := bringUp(t, trio)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *cluster)
	}{
		{"two stages of reducers give the plain answer", testTopTen},
		{"transfers share a link equally, at its rate", testRates},
		{"a stopped reducer frees its slot", testStop},
		{"an agent that replaces a dead or frozen one serves", testReplacedAgent},
	} {
		t.Run(test.name, func(t *testing.T) {
			require.NoError(t, c.Configure(t.Context(), trio, testbed.DefaultSpeed))
			test.run(t, c)
		})
	}
}

func testTopTen(t *testing.T, c *cluster) {
	const (
		tally  = `grep -v '^the$' | uniq -c | awk '{print $2 "\t" $1}'`
		topTen = `sort -k2,2nr -k1,1 | head | cut -f1,2`
	)
	eastCounts, _ := c.runMap(t, east)
	westCounts, _ := c.runMap(t, west)
	top := &api.Reducer{Id: 20, To: 1, ParallelFetches: 5, Command: topTen, KeepCounts: true}
	for node := range c.Agents {
		reducer := c.reducerOf(0, east, west)
		reducer.Id, reducer.From, reducer.To = int64(10+node), float64(node)/3, float64(node+1)/3
		reducer.Command, reducer.KeepOutput = tally, true
		require.Empty(t, c.reduce(t, node, reducer).Error)
		top.Sources = append(top.Sources, &api.Source{Node: c.name(node), Tasks: []int64{reducer.Id}})
	}
	result := c.reduce(t, east, top)
	require.Empty(t, result.Error)
	encoded, err := c.Agents[east].TakeCounts(t.Context(), top.Id)
	require.NoError(t, err)
	got := wordcount.Counts{}
	require.NoError(t, got.AddEncoded(encoded))

	pipe := func(spec work.Spec, input []byte) ([]byte, error) {
		return c.shell(t.Context(), master, spec.Argv(), input)
	}
	tallied, err := work.ReducePlain([]wordcount.Counts{eastCounts, westCounts}, tally, pipe)
	require.NoError(t, err)
	want, err := work.ReducePlain([]wordcount.Counts{tallied}, topTen, pipe)
	require.NoError(t, err)
	require.Len(t, want, 10)
	assert.Equal(t, want, got)
	assert.Equal(t, want.Digest(), result.Digest())

	require.NoError(t, c.Agents[west].DropOutputs(t.Context(), []int64{10 + west}))
	assert.Equal(t, "west", c.reduce(t, east, top).FailedSource)
}

// testRates has two transfers meet in east's downlink, while a third fills its uplink.
func testRates(t *testing.T, c *cluster) {
	const padded = 1_000_000
	for node := range c.Agents {
		c.runMap(t, node)
	}
	// Each acknowledgement of 66 bytes, for a packet of 1,514, takes its share of the other direction.
	want := 2 * padded / float64(edgeRate.Payload()) * (1 + 66.0/1514)
	var seconds []float64
	for range 3 { // a hiccup of the host spoils one measurement; wrong shaping spoils them all
		var outward errgroup.Group
		outward.Go(func() error {
			_, err := c.Agents[west].Reduce(t.Context(), c.reducerOf(2*padded, east), func(time.Duration) {})
			return err
		})
		result := c.reduce(t, east, c.reducerOf(padded, master, west))
		require.NoError(t, outward.Wait())
		require.Empty(t, result.Error)
		require.Equal(t, int64(2*padded), result.RemoteBytes())
		seconds = []float64{result.Parts[0].Ended.AsDuration().Seconds(), result.Parts[1].Ended.AsDuration().Seconds()}
		t.Logf("the transfers took %.3f s, and the link allows %.3f s", seconds, want)
		if slices.Min(seconds) > 0.95*want && slices.Max(seconds) < 1.05*want {
			break
		}
	}
	assert.InEpsilonSlice(t, []float64{want, want}, seconds, 0.05)
}

func testStop(t *testing.T, c *cluster) {
	plain, size := c.runMap(t, west)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	result, err := c.Agents[east].Reduce(ctx, c.reducerOf(1e9, west), func(time.Duration) { t.Error("it cannot have fetched") })
	require.NoError(t, err)
	assert.Equal(t, "aborted", result.Error)

	// The fetch's end is told while the command still runs.
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	sleeper := c.reducerOf(0, west)
	sleeper.Command = "sleep 1000"
	result, err = c.Agents[east].Reduce(ctx, sleeper, func(time.Duration) { cancel() })
	require.NoError(t, err)
	assert.Equal(t, "aborted", result.Error)

	assert.Equal(t, size, c.reduce(t, east, c.reducerOf(size-1, west)).OversizeBytes)
	assert.Equal(t, plain.Digest(), c.reduce(t, east, c.reducerOf(size, west)).Digest())
}

func testReplacedAgent(t *testing.T, c *cluster) {
	for _, signal := range []string{"KILL", "STOP"} {
		c.runMap(t, west)
		_, err := c.shell(t.Context(), west, strings.Fields("killall -"+signal+" rundata-agent"), nil)
		require.NoError(t, err)
		c.Agents[west].Close()
		require.NoError(t, c.Revive(t.Context(), west))
		assert.Contains(t, c.reduce(t, east, c.reducerOf(0, west)).Error, "no output of task", signal)
		plain, _ := c.runMap(t, west)
		assert.Equal(t, plain.Digest(), c.reduce(t, east, c.reducerOf(0, west)).Digest(), signal)
	}
}

// BenchmarkAllToAll has every node of fifty fetch from every other at once, and checks the answer.
// It reports the time that this took over the least that an edge's link allows.
func BenchmarkAllToAll(b *testing.B) {
	fifty, err := topologies.Load("fifty")
	require.NoError(b, err)
	c := bringUp(b, fifty)
	const padded = 100_000
	nodes := len(fifty.Nodes)
	var want wordcount.Digest
	for node := range nodes {
		plain, _ := c.runMap(b, node)
		want = want.Add(plain.Digest())
	}
	for b.Loop() {
		results := make([]*api.ReducerResult, nodes)
		require.NoError(b, c.Each(b.Context(), func(ctx context.Context, node int, agent *api.Client) (err error) {
			var sources []int
			for i := range nodes {
				sources = append(sources, (node+i)%nodes)
			}
			reducer := c.reducerOf(padded, sources...)
			reducer.From, reducer.To = float64(node)/float64(nodes), float64(node+1)/float64(nodes)
			results[node], err = agent.Reduce(ctx, reducer, func(time.Duration) {})
			return err
		}))
		var got wordcount.Digest
		for _, result := range results {
			require.Empty(b, result.Error)
			got = got.Add(result.Digest())
		}
		require.Equal(b, want, got)
	}
	least := float64(nodes-1) * padded / float64(fifty.Nodes[1].Link.Down.Payload())
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/least, "of-least")
}
