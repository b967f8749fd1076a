package shuffle

import (
	"bufio"
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protodelim"

	"rundata/edgeagent/api"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

func TestAPartIsPaddedToExactlyItsSizeOrRefused(t *testing.T) {
	nodes := newCluster(t, 2, ample)
	size := runMap(t, nodes[1], 1, work.Spec{}, []byte("one two two"))
	require.Equal(t, int64(8), size)
	held := source(1, 1)
	assert.Equal(t, size, mustReduce(t, nodes[0], everything(held)).RemoteBytes())

	for _, padded := range []int64{size, size + 1, 1_000_003} {
		held.PaddedBytes = &padded
		o := mustReduce(t, nodes[0], everything(held))
		assert.Equal(t, wordcount.Counts{"one": 1, "two": 2}, o.counts)
		assert.Equal(t, padded, o.RemoteBytes())
		assert.Equal(t, size, o.Parts[0].Bytes)
	}
	for _, padded := range []int64{0, size - 1} {
		held.PaddedBytes = &padded
		o := reduce(t.Context(), nodes[0], everything(held))
		require.ErrorContains(t, o.err, "the part has 8 bytes, and does not fit")
		assert.Equal(t, size, o.OversizeBytes)
		assert.Equal(t, "node1", o.FailedSource)
		assert.Zero(t, o.fetches)
	}
	assert.Zero(t, mustReduce(t, nodes[1], everything(held)).RemoteBytes(), "a node's own part does not travel")
}

// A call is a request that has reached a server which the test plays.
type call struct {
	node int
	conn net.Conn
}

func (c call) answer(t *testing.T, size int64, data string) {
	t.Helper()
	_, err := protodelim.MarshalTo(c.conn, &api.PartHeader{Bytes: size})
	require.NoError(t, err)
	_, err = c.conn.Write([]byte(data))
	require.NoError(t, err)
}

// playServers gives a node the peers 1 to count, each of which takes one request.
func playServers(t *testing.T, node *Node, count int) <-chan call {
	t.Helper()
	calls := make(chan call, count)
	for peer := 1; peer <= count; peer++ {
		listener := listen(t)
		node.config.Servers[nodeName(peer)] = listener.Addr().String()
		go func() {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { conn.Close() })
			if protodelim.UnmarshalFrom(bufio.NewReader(conn), &api.PartRequest{}) == nil {
				calls <- call{peer, conn}
			}
		}()
	}
	return calls
}

func start(ctx context.Context, node *Node, request *api.Reducer) <-chan outcome {
	done := make(chan outcome, 1)
	go func() { done <- reduce(ctx, node, request) }()
	return done
}

func TestSourcesAreFetchedInOrderSoManyAtATime(t *testing.T) {
	node := newCluster(t, 1, ample)[0]
	calls := playServers(t, node, 5)
	request := everything(source(4), source(0), source(2), source(5), source(1), source(3))
	request.ParallelFetches = 2
	done := start(t.Context(), node, request)

	held, latest := <-calls, <-calls
	assert.ElementsMatch(t, []int{4, 2}, []int{held.node, latest.node})
	for _, want := range []int{5, 1, 3} {
		time.Sleep(10 * time.Millisecond) // for a third call to come, if it would
		require.Empty(t, calls)
		latest.answer(t, 0, "")
		latest = <-calls
		assert.Equal(t, want, latest.node)
	}
	latest.answer(t, 0, "")
	held.answer(t, 0, "")
	require.NoError(t, (<-done).err)
}

func TestAShortOrDamagedStreamIsAnError(t *testing.T) {
	const two = "\x05a\x05b"
	for want, stream := range map[string]struct {
		size int64
		data string
	}{
		"the stream ended after 2 of 6 bytes":  {4, two[:2]},
		"the stream ended after 5 of 6 bytes":  {4, two + "\x00"},
		"the records are cut short or damaged": {3, two + "\x00\x00"},
	} {
		node := newCluster(t, 1, ample)[0]
		calls := playServers(t, node, 1)
		done := start(t.Context(), node, everything(&api.Source{Node: nodeName(1), PaddedBytes: new(int64(6))}))
		c := <-calls
		c.answer(t, stream.size, stream.data)
		c.conn.Close()
		o := <-done
		require.ErrorContains(t, o.err, want)
		assert.Equal(t, int64(len(stream.data)), o.RemoteBytes())
		assert.Empty(t, o.counts)
	}
}

func TestOneFailedSourceEndsTheOtherTransfers(t *testing.T) {
	node := newCluster(t, 1, ample)[0]
	calls := playServers(t, node, 2)
	done := start(t.Context(), node, everything(source(1), source(2)))
	<-calls
	failing := <-calls
	failing.conn.Close()
	o := <-done
	require.ErrorContains(t, o.err, "no answer")
	assert.Equal(t, nodeName(failing.node), o.FailedSource)
	assert.Zero(t, o.fetches)
}

func TestAReducerStopsWhileItFetches(t *testing.T) {
	for _, answered := range []bool{false, true} {
		node := newCluster(t, 1, ample)[0]
		calls := playServers(t, node, 1)
		ctx, stop := context.WithCancel(t.Context())
		done := start(ctx, node, everything(source(1)))
		if c := <-calls; answered {
			c.answer(t, 100, "\x05a")
		}
		stop()
		o := <-done
		require.ErrorIs(t, o.err, context.Canceled)
		assert.Empty(t, o.FailedSource, "the source is not to blame")
		assert.Zero(t, o.fetches)
	}
}
