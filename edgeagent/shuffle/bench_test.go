package shuffle

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/workloads/corpus"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// paperBlock is the size of the paper scenarios' blocks at their scale of 1/16.
const paperBlock = 650_000

// BenchmarkKeep gives what keeping its output adds to a map, in megabytes of the block a second.
func BenchmarkKeep(b *testing.B) {
	for _, size := range []int64{paperBlock, 16 * paperBlock} {
		b.Run(fmt.Sprint("block=", size), func(b *testing.B) {
			text, err := corpus.Generate(1, 1, size).Read(0)
			require.NoError(b, err)
			counter := wordcount.New()
			_, _ = counter.Write(text) // it never fails
			counter.Flush()
			node := newCluster(b, 1, ample)[0]
			var kept int64
			b.SetBytes(size)
			for b.Loop() {
				kept, err = node.Keep(1, 0, counter)
				require.NoError(b, err)
			}
			b.ReportMetric(100*float64(kept)/float64(size), "output-%")
		})
	}
}

// BenchmarkReduce runs one of 15 reducers of 80 maps on 10 nodes, with both ends of
// its transfers, over loopback. The bytes are its input, padded to 30% of the blocks.
func BenchmarkReduce(b *testing.B) {
	const edges, mapsPerEdge, reducers = 10, 8, 15
	const padded = mapsPerEdge * paperBlock * 3 / 10 / reducers
	nodes := newCluster(b, 1+edges, 16<<20)
	blocks := corpus.Generate(1, edges*mapsPerEdge, paperBlock)
	request := &api.Reducer{From: 1.0 / reducers, To: 2.0 / reducers, ParallelFetches: 5}
	for edge := range edges {
		held := source(1 + edge)
		held.PaddedBytes = new(int64(padded))
		for task := edge * mapsPerEdge; task < (edge+1)*mapsPerEdge; task++ {
			text, err := blocks.Read(task)
			require.NoError(b, err)
			runMap(b, nodes[1+edge], int64(task), work.Spec{}, text)
			held.Tasks = append(held.Tasks, int64(task))
		}
		request.Sources = append(request.Sources, held)
	}

	for _, reducer := range []struct{ name, command string }{{"sum", ""}, {"command", "uniq -c"}} {
		b.Run(reducer.name, func(b *testing.B) {
			request.Command = reducer.command
			var fetching float64
			fetched := func(after *durationpb.Duration) { fetching += after.AsDuration().Seconds() }
			b.SetBytes(edges * padded)
			for b.Loop() {
				_, err := nodes[0].Reduce(b.Context(), request, fetched, func([]byte, uint64) {})
				require.NoError(b, err)
			}
			b.ReportMetric(1000*fetching/float64(b.N), "fetch-ms")
		})
	}
}
