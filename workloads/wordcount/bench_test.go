package wordcount

import (
	"bufio"
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"rundata/workloads/corpus"
)

// realText returns the text in the folder that RUNDATA_BENCH_TEXT names, or
// else Newton's Opticks, which comes with Go's source.
func realText(b *testing.B) []byte {
	b.Helper()
	path := os.Getenv("RUNDATA_BENCH_TEXT")
	if path == "" {
		path = filepath.Join(build.Default.GOROOT, "src", "testdata", "Isaac.Newton-Opticks.txt")
	}
	files, err := corpus.Open(b.Context(), []string{path}, 1)
	require.NoError(b, err, "RUNDATA_BENCH_TEXT names the text to count")
	defer func() { require.NoError(b, files.Close()) }()
	text, err := files.Read(0)
	require.NoError(b, err)
	return text
}

// BenchmarkAgainstScanner reports how many times as fast as bufio.Scanner with
// a map a Counter is. The two take turns, so that noise falls on both, and
// both start from nothing every time.
func BenchmarkAgainstScanner(b *testing.B) {
	text := realText(b)
	want := plainCounts(text).Digest()
	var scanner, counter time.Duration
	for b.Loop() {
		scanner += timed(func() {
			counts := map[string]int{}
			words := bufio.NewScanner(bytes.NewReader(text))
			words.Split(bufio.ScanWords)
			for words.Scan() {
				counts[words.Text()]++
			}
			require.NoError(b, words.Err())
		})
		var c *Counter
		counter += timed(func() {
			c = New()
			writeBatches(c, text, func() int { return batchSize })
		})
		require.Equal(b, want, c.Digest())
	}
	megabytes := float64(b.N*len(text)) / 1e6
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(megabytes/scanner.Seconds(), "scanner-MB/s")
	b.ReportMetric(megabytes/counter.Seconds(), "counter-MB/s")
	b.ReportMetric(scanner.Seconds()/counter.Seconds(), "times-as-fast")
}

// timed collects garbage first, so that work does not pay for what came before.
func timed(work func()) time.Duration {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start)
}

// BenchmarkSlots has the shape of the paper's cluster at scales 1/16 and 1.
// Its 54 Counters take turns batch by batch, so each finds its table gone from
// the nearer caches. One operation is a whole task on every slot.
func BenchmarkSlots(b *testing.B) {
	const (
		slots      = 54
		clusterMBs = 73 // what all slots count in a second when busy
	)
	for _, shape := range []struct {
		name string
		size int
	}{{"650KB", 650_000}, {"10.4MB", 10_400_000}} {
		b.Run(shape.name, func(b *testing.B) {
			block := generate(b, 1, int64(shape.size))
			want := plainCounts(block).Digest()
			empty := heapInUse()
			counters := make([]*Counter, slots)
			for i := range counters {
				counters[i] = New()
				runTask(counters[i], block)
			}
			perSlot := float64(heapInUse()-empty) / slots
			b.SetBytes(int64(slots * len(block)))
			for b.Loop() {
				runTasksInTurn(b, counters, block, want)
			}
			megabytes := float64(b.N*slots*len(block)) / 1e6
			b.ReportMetric(clusterMBs*b.Elapsed().Seconds()/megabytes, "cores")
			b.ReportMetric(perSlot/(1<<20), "MiB/slot")
		})
	}
}

func runTasksInTurn(b *testing.B, counters []*Counter, block []byte, want Digest) {
	b.Helper()
	for _, c := range counters {
		c.Reset()
	}
	for at := 0; at < len(block); at += batchSize {
		for _, c := range counters {
			_, _ = c.Write(block[at:min(at+batchSize, len(block))])
		}
	}
	for _, c := range counters {
		c.Flush()
		require.Equal(b, want, c.Digest())
	}
}

func heapInUse() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// BenchmarkLongWord shows linear time: both sizes run at a like rate.
func BenchmarkLongWord(b *testing.B) {
	for name, size := range map[string]int{"5MB": 5e6, "50MB": 50e6} {
		b.Run(name, func(b *testing.B) {
			word := bytes.Repeat([]byte("w"), size)
			b.SetBytes(int64(size))
			for b.Loop() {
				runTask(New(), word)
			}
		})
	}
}

func BenchmarkPlain(b *testing.B) {
	text := realText(b)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		plainCounts(text)
	}
}
