package shuffle

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

func nodeName(i int) string { return fmt.Sprint("node", i) }

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// newCluster starts nodes that serve each other on loopback. They share one map of servers.
func newCluster(t testing.TB, size, tableBytes int) []*Node {
	t.Helper()
	config := Config{
		Servers: map[string]string{}, Folder: t.TempDir(), TableBytes: tableBytes,
		Argv: func(command string) []string { return []string{"sh", "-c", command} },
	}
	nodes := make([]*Node, size)
	for i := range nodes {
		listener := listen(t)
		config.Name = nodeName(i)
		config.Servers[config.Name] = listener.Addr().String()
		nodes[i] = NewNode(config)
		go nodes[i].Serve(t.Context(), listener)
		t.Cleanup(nodes[i].DropAll)
	}
	return nodes
}

// runMap does some work on a text, keeps the output, and returns its size.
func runMap(t testing.TB, node *Node, task int64, spec work.Spec, text []byte) int64 {
	t.Helper()
	counter := wordcount.New()
	input, err := spec.Start(t.Context(), counter)
	require.NoError(t, err)
	_, err = input.Write(text)
	require.NoError(t, err)
	require.NoError(t, input.Close())
	size, err := node.Keep(task, 0, counter)
	require.NoError(t, err)
	return size
}

// wholeLines makes each line a key, as a command's output does.
var wholeLines = work.Spec{Kind: work.Grep, Pattern: ".+"}

func source(node int, tasks ...int64) *api.Source {
	return &api.Source{Node: nodeName(node), Tasks: tasks}
}

// everything is a reducer of the one partition that has all keys.
func everything(sources ...*api.Source) *api.Reducer {
	return &api.Reducer{To: 1, Sources: sources, ParallelFetches: 5}
}

// outcome is all that a caller learns of a reducer.
type outcome struct {
	*api.ReducerResult
	err      error
	counts   wordcount.Counts
	repeated int // keys that came more than once
	fetches  int // calls that said that the fetch had ended
}

func reduce(ctx context.Context, node *Node, request *api.Reducer) outcome {
	o := outcome{counts: wordcount.Counts{}}
	fetched := func(*durationpb.Duration) { o.fetches++ }
	o.ReducerResult, o.err = node.Reduce(ctx, request, fetched, func(key []byte, count uint64) {
		if o.counts[string(key)] > 0 {
			o.repeated++
		}
		o.counts[string(key)] += int64(count)
	})
	return o
}

func mustReduce(t testing.TB, node *Node, request *api.Reducer) outcome {
	t.Helper()
	o := reduce(t.Context(), node, request)
	require.NoError(t, o.err)
	require.Equal(t, 1, o.fetches)
	require.Zero(t, o.repeated)
	require.Equal(t, o.counts.Digest(), o.Digest())
	return o
}

func reducePlain(t testing.TB, command string, sources ...wordcount.Counts) wordcount.Counts {
	t.Helper()
	counts, err := work.ReducePlain(sources, command, func(spec work.Spec, input []byte) ([]byte, error) {
		process := exec.CommandContext(t.Context(), "sh", "-c", spec.Command)
		process.Stdin = bytes.NewReader(input)
		return process.Output()
	})
	require.NoError(t, err)
	return counts
}
