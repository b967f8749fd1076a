package wordcount

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads/corpus"
)

const batchSize = 64 << 10

// runTask does what a slot does with a block.
func runTask(c *Counter, block []byte) Digest {
	c.Reset()
	writeBatches(c, block, func() int { return batchSize })
	return c.Digest()
}

func writeBatches(c *Counter, text []byte, size func() int) {
	for len(text) > 0 {
		n, _ := c.Write(text[:min(size(), len(text))])
		text = text[n:]
	}
	c.Flush()
}

func countsOf(t testing.TB, c *Counter) Counts {
	t.Helper()
	counts := Counts{}
	require.NoError(t, counts.AddEncoded(c.AppendCounts(nil)))
	return counts
}

func plainCounts(text []byte) Counts {
	counts := Counts{}
	counts.AddPlain(text)
	return counts
}

func generate(t testing.TB, seed uint64, size int64) []byte {
	t.Helper()
	block, err := corpus.Generate(seed, 1, size).Read(0)
	require.NoError(t, err)
	return block
}

var examples = []struct {
	name, text string
	want       Counts
}{
	{"empty", "", Counts{}},
	{"only white space", " \t\n\v\f\r", Counts{}},
	{"each separator", "a a\ta\na\va\fa\ra", Counts{"a": 7}},
	{"case and punctuation", "The the the, the", Counts{"The": 1, "the": 2, "the,": 1}},
	{"Unicode spaces", "a\u00a0b a\u2003b a\u0085b", Counts{"a\u00a0b": 1, "a\u2003b": 1, "a\u0085b": 1}},
	{"not UTF-8", "\xff\xa0 \xe2 \x89\x8d \xe2\n", Counts{"\xff\xa0": 1, "\xe2": 2, "\x89\x8d": 1}},
	{"zeros", "\x00 a\x00 a \x00\x00 \x00", Counts{"\x00": 2, "a\x00": 1, "a": 1, "\x00\x00": 1}},
	{
		"either side of a slot's size",
		"12345678 123456789 123456789abc 123456789abcd 123456789abc 123456789abce 123456789abcd",
		Counts{"12345678": 1, "123456789": 1, "123456789abc": 2, "123456789abcd": 2, "123456789abce": 1},
	},
	{"a full window", strings.Repeat("a ", windowSize), Counts{"a": windowSize}},
	{"a window full of long words", strings.Repeat("123456789abcd ", 600), Counts{"123456789abcd": 600}},
}

func TestExamplesInBatchesOfEverySize(t *testing.T) {
	for _, example := range examples {
		t.Run(example.name, func(t *testing.T) {
			text := []byte(example.text)
			assert.Equal(t, example.want, plainCounts(text))
			c := New()
			for size := 1; size <= len(text)+1; size += 1 + size/100 {
				c.Reset()
				writeBatches(c, text, func() int { return size })
				require.Equal(t, example.want, countsOf(t, c), "batches of %d", size)
				require.Equal(t, example.want.Digest(), c.Digest(), "batches of %d", size)
			}
		})
	}
}

func requireMatchesPlain(t *testing.T, text []byte, seed uint64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	c := New()
	writeBatches(c, text, func() int { return random.IntN(2 << random.IntN(17)) })
	want := plainCounts(text)
	require.Equal(t, want.Digest(), c.Digest())
	require.Equal(t, want, countsOf(t, c))
}

func FuzzCounter(f *testing.F) {
	for i, example := range examples {
		f.Add([]byte(example.text), uint8(i), uint64(i))
	}
	f.Fuzz(func(t *testing.T, text []byte, repeats uint8, seed uint64) {
		// Repeats bring words back, and move them across the window's edges.
		requireMatchesPlain(t, bytes.Repeat(text, 1+int(repeats)%(1+batchSize/(1+len(text)))), seed)
	})
}

func TestEveryByteAtEveryOffset(t *testing.T) {
	var text []byte
	for b := range 256 {
		for offset := range 2 * step {
			text = append(text, strings.Repeat("x", offset)...)
			text = append(text, byte(b), 'y', ' ')
		}
	}
	requireMatchesPlain(t, text, 1)
}

func TestRandomWords(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		var text []byte
		for longest := 2 << (seed % 14); len(text) < 200_000; {
			for range random.IntN(longest) {
				text = append(text, "ab\x00\xa0"[random.IntN(4)])
			}
			text = append(text, " \t\n\v\f\r"[random.IntN(6)])
		}
		requireMatchesPlain(t, text, seed)
	}
}

func TestGeneratedText(t *testing.T) {
	requireMatchesPlain(t, generate(t, 1, 2<<20), 1)
}

// Serial numbers are the hard case for a hash as cheap as the short table's.
func TestSerialNumbersSpreadOverTheTable(t *testing.T) {
	for _, format := range []string{"%d", "%x", "%08d", "%012d", "id-%d", "%d,0000", "user_%07x"} {
		var text []byte
		for i := range 70_000 {
			text = fmt.Appendf(text, format+" ", i)
		}
		c := New()
		runTask(c, text)
		slots, probes := c.short.slots, uint64(0)
		for i, s := range slots {
			if s.head != 0 {
				probes += 1 + (uint64(i)-home(makeKey(s.head, s.tail).hash, slots))%uint64(len(slots))
			}
		}
		assert.Less(t, float64(probes)/70_000, 4.0, "probes a word for %s", format)
	}
}

func TestVeryLongWord(t *testing.T) {
	word := strings.Repeat("w", 50_000_000)
	c := New()
	got := runTask(c, []byte("a "+word+" a"))
	assert.Equal(t, Counts{"a": 2, word: 1}.Digest(), got)

	c.Reset()
	assert.Less(t, cap(c.partial)+cap(c.long.text), len(word), "Reset must let the word go")
}

func TestCountsPass32Bits(t *testing.T) {
	c := New()
	runTask(c, []byte("the"))
	c.short.total = 1<<32 - 5
	c.short.slots[home(keyOf([]byte("the")).hash, c.short.slots)].count = 1<<32 - 5
	writeBatches(c, []byte(strings.Repeat("the ", 105)), func() int { return batchSize })
	want := Counts{"the": 1<<32 + 100}
	assert.Equal(t, want, countsOf(t, c))
	assert.Equal(t, want.Digest(), c.Digest())
}

func TestWriteDoesNotRetainTheBatch(t *testing.T) {
	c := New()
	batch := []byte("short a-rather-long-word unfini")
	_, _ = c.Write(batch)
	clear(batch)
	_, _ = c.Write([]byte("shed"))
	c.Flush()
	assert.Equal(t, Counts{"short": 1, "a-rather-long-word": 1, "unfinished": 1}, countsOf(t, c))
}

func TestResetForgetsEverything(t *testing.T) {
	c := New()
	_, _ = c.Write([]byte("short a-rather-long-word unfini"))
	runTask(c, []byte("shed"))
	assert.Equal(t, Counts{"shed": 1}, countsOf(t, c))
}

func TestKnownWordsAllocateNothing(t *testing.T) {
	text := fmt.Appendf(generate(t, 1, 300_000), "%0*d", 3*batchSize, 0)
	c := New()
	runTask(c, text)
	assert.Zero(t, testing.AllocsPerRun(3, func() { writeBatches(c, text, func() int { return 1000 }) }))
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		c.Reset()
		writeBatches(c, text, func() int { return batchSize })
	}), "after Reset")
}
