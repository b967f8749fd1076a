package shuffle

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

const ample = 1 << 20

// randomText has few letters, so that keys repeat, and the bytes that could upset the key rule.
func randomText(random *rand.Rand) []byte {
	const alphabet = "aaabbbccde  \t\t\n\n\r\x00\x01\xff"
	var text []byte
	for range random.IntN(1 << random.IntN(15)) {
		text = append(text, alphabet[random.IntN(len(alphabet))])
	}
	if random.IntN(20) == 0 { // a key longer than any buffer
		text = append(text, strings.Repeat("long", bufferBytes/3)...)
	}
	return text
}

// randomStage runs a stage of reducers at once, with random partitions, on random nodes.
// It returns their answer, their outputs, and the real bytes that they read.
func randomStage(
	t *testing.T, random *rand.Rand, nodes []*Node, sources []*api.Source, firstTask int64, command string,
) (answer wordcount.Counts, outputs []*api.Source, read int64) {
	t.Helper()
	cuts := []float64{0, 1}
	for range random.IntN(6) {
		cuts = append(cuts, []float64{random.Float64(), random.Float64(), 0.5, 1}[random.IntN(4)])
	}
	slices.Sort(cuts)

	outcomes := make([]outcome, len(cuts)-1)
	var reducers sync.WaitGroup
	for i := range outcomes {
		node := random.IntN(len(nodes))
		request := &api.Reducer{
			Id: firstTask + int64(i), From: cuts[i], To: cuts[i+1], Sources: sources,
			ParallelFetches: 1 + random.Int64N(3), Command: command, KeepOutput: true,
		}
		outputs = append(outputs, source(node, request.Id))
		reducers.Go(func() { outcomes[i] = reduce(t.Context(), nodes[node], request) })
	}
	reducers.Wait()

	answer = wordcount.Counts{}
	var digest wordcount.Digest
	for _, o := range outcomes {
		require.NoError(t, o.err)
		require.Zero(t, o.repeated)
		digest = digest.Add(o.Digest())
		for key, count := range o.counts {
			answer[key] += count
		}
		for _, part := range o.Parts {
			read += part.Bytes
		}
	}
	require.Equal(t, answer.Digest(), digest)
	return answer, outputs, read
}

// groupSizes is wrong if a group is split, between reducers or within one's input.
const groupSizes = `export LC_ALL=C; tr '\000\r' '0R' | cut -f1 | uniq -c`

func TestAnyPartitionsOfAnyOutputsGiveThePlainAnswer(t *testing.T) {
	specs := []work.Spec{{Kind: work.WordCount}, {Kind: work.Pairs}, wholeLines}
	for seed := range uint64(48) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			nodes := newCluster(t, 1+random.IntN(4), []int{500, 20_000, ample}[random.IntN(3)])
			spec, command := specs[seed%3], []string{"", groupSizes}[seed%2]

			var sources []*api.Source
			var task, written int64
			plain := wordcount.Counts{}
			for i, node := range nodes {
				held := source(i)
				for range random.IntN(4) {
					text := randomText(random)
					spec.AddPlain(plain, text)
					written += runMap(t, node, task, spec, text)
					held.Tasks = append(held.Tasks, task)
					task++
				}
				if random.IntN(2) == 0 {
					held.PaddedBytes = new(int64(400_000))
				}
				sources = append(sources, held)
			}

			want := reducePlain(t, command, plain)
			got, outputs, read := randomStage(t, random, nodes, sources, 100, command)
			require.Equal(t, want, got)
			assert.Equal(t, written, read, "the parts' sizes add up to the outputs'")

			got, _, _ = randomStage(t, random, nodes, outputs, 200, "")
			assert.Equal(t, want, got, "a later stage reads the reducers' outputs")
		})
	}
}

func TestEveryNodeAndBuildHashesAlike(t *testing.T) {
	assert.Equal(t, uint32(0xd24ec4f1), byHash(0)([]byte("a"))) // XXH64 is d24ec4f1a98c6e5b
	assert.Equal(t, byHash(0)([]byte("a")), byHash(0)([]byte("a\tb\tc")))
	assert.NotEqual(t, byHash(0)([]byte("a")), byHash(0)([]byte("a b")))
}

func TestAPartitionHasItsFirstHashAndNotItsLast(t *testing.T) {
	node := newCluster(t, 1, ample)[0]
	runMap(t, node, 1, work.Spec{}, []byte("a"))
	at := float64(byHash(0)([]byte("a"))) / (1 << 32)
	below, above := everything(source(0, 1)), everything(source(0, 1))
	below.To, above.From = at, at
	assert.Empty(t, mustReduce(t, node, below).counts)
	assert.Equal(t, wordcount.Counts{"a": 1}, mustReduce(t, node, above).counts)
}

func TestACommandReadsSortedLines(t *testing.T) {
	const text = "b\na\tz\na\x01\nb\na b\nB\na\nabcde\nabcd\na\ty\n"
	want := wordcount.Counts{"B|a|a\ty|a\tz|a\x01|a b|abcd|abcde|b|b|": 1}
	const command = `tr '\n' '|'`
	for _, tableBytes := range []int{1, ample} {
		nodes := newCluster(t, 2, tableBytes)
		runMap(t, nodes[1], 1, wholeLines, []byte(text))
		request := everything(source(1, 1))
		request.Command = command
		assert.Equal(t, want, mustReduce(t, nodes[0], request).counts)
	}
	plain := wordcount.Counts{}
	wholeLines.AddPlain(plain, []byte(text))
	assert.Equal(t, want, reducePlain(t, command, plain))
}

func TestACommandMayEndEarlyButNotFail(t *testing.T) {
	node := newCluster(t, 1, ample)[0]
	runMap(t, node, 1, work.Spec{}, []byte(strings.Repeat("b a ", 200_000)))
	request := everything(source(0, 1))
	request.Id, request.KeepOutput = 2, true

	request.Command = "echo half; echo no such model >&2; exit 3"
	failed := reduce(t.Context(), node, request)
	require.EqualError(t, failed.err, "the command failed: exit status 3; its standard error ends: no such model")
	assert.Empty(t, failed.FailedSource)
	require.ErrorContains(t, reduce(t.Context(), node, everything(source(0, 2))).err, "no output of task 2")

	request.Command = "head -n 3; echo"
	assert.Equal(t, wordcount.Counts{"a": 3}, mustReduce(t, node, request).counts)
}

func TestARerunReplacesAnOutputAndADropDeletesIt(t *testing.T) {
	nodes := newCluster(t, 2, ample)
	runMap(t, nodes[1], 1, work.Spec{}, []byte("first attempt"))
	runMap(t, nodes[1], 1, work.Spec{}, []byte("second"))
	runMap(t, nodes[1], 2, work.Spec{}, []byte("other"))
	assert.Equal(t, wordcount.Counts{"second": 1}, mustReduce(t, nodes[0], everything(source(1, 1))).counts)

	nodes[1].Drop([]int64{1, 99})
	for _, node := range nodes {
		o := reduce(t.Context(), node, everything(source(1, 2, 1)))
		require.EqualError(t, o.err, "fetch from node1: there is no output of task 1")
		assert.Equal(t, "node1", o.FailedSource)
		assert.Zero(t, o.OversizeBytes)
		assert.Zero(t, o.Digest())
	}
	mustReduce(t, nodes[0], everything(source(1, 2)))
	files, err := os.ReadDir(nodes[0].config.Folder)
	require.NoError(t, err)
	assert.Empty(t, files, "no file has a name")
}

func TestABadRequestIsRefused(t *testing.T) {
	nodes := newCluster(t, 2, ample)
	require.ErrorContains(t, reduce(t.Context(), nodes[0], everything(source(7))).err, "no such node")
	backwards := everything(source(1))
	backwards.From, backwards.To = 0.6, 0.5
	require.ErrorContains(t, reduce(t.Context(), nodes[0], backwards).err, "not a range")
}

func TestAReducerStopsWhileItSumsOrPipes(t *testing.T) {
	errStopped := errors.New("stopped")
	node := newCluster(t, 1, ample)[0]
	runMap(t, node, 1, work.Spec{}, []byte(strings.Repeat("b a ", 200_000)))
	for command, stopAfter := range map[string]time.Duration{
		"":                           0,
		"sleep 1000":                 20 * time.Millisecond,
		"cat >/dev/null; sleep 1000": 50 * time.Millisecond,
	} {
		ctx, stop := context.WithCancelCause(t.Context())
		request := everything(source(0, 1))
		request.Command = command
		fetched := func(*durationpb.Duration) {
			if stopAfter == 0 {
				stop(errStopped)
			}
			time.AfterFunc(stopAfter, func() { stop(errStopped) })
		}
		_, err := node.Reduce(ctx, request, fetched, func([]byte, uint64) { t.Error("a stopped reducer gave an answer") })
		assert.Equal(t, errStopped, err, command)
	}
}

func TestASumSpillsInsteadOfGrowing(t *testing.T) {
	config := Config{Folder: t.TempDir(), TableBytes: 10_000}
	total := newSum(&config, byText)
	defer total.close()
	const keys = 5000
	for i := range 2 * keys {
		total.add(fmt.Appendf(nil, "key%04d", i%keys), 3)
		require.LessOrEqual(t, total.table.Size(), config.TableBytes)
	}
	var seen int
	require.NoError(t, total.each(t.Context(), func(r record) error {
		assert.Equal(t, fmt.Sprintf("key%04d 6", seen), fmt.Sprintf("%s %d", r.key, r.count))
		seen++
		return nil
	}))
	assert.Equal(t, keys, seen)
}

func TestASumThatCannotSpillHasNoAnswer(t *testing.T) {
	total := newSum(&Config{Folder: t.TempDir() + "/gone", TableBytes: 1}, byHash(0))
	defer total.close()
	total.add([]byte("a"), 1)
	require.ErrorIs(t, total.each(t.Context(), nil), os.ErrNotExist)
}

func TestANewSeedSpreadsOnePartitionsKeys(t *testing.T) {
	const partitions, keys = 8, 64_000
	partitionOf := func(seed uint64, key []byte) int { return int(uint64(byHash(seed)(key)) * partitions >> 32) }
	for _, seeds := range [][2]uint64{{0, 1}, {1, 2}, {2, 5}} {
		var spread [partitions]int
		for i := range keys {
			if key := fmt.Append(nil, "word", i); partitionOf(seeds[0], key) == 3 {
				spread[partitionOf(seeds[1], key)]++
			}
		}
		for _, count := range spread {
			assert.InEpsilon(t, keys/partitions/partitions, count, 0.15, "seeds %v", seeds)
		}
	}
}
