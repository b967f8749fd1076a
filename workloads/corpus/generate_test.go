package corpus

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads/wordcount"
)

func read(t testing.TB, c Corpus, i int) []byte {
	t.Helper()
	block, err := c.Read(i)
	require.NoError(t, err)
	require.Equal(t, c.Size(i), int64(len(block)))
	return block
}

func TestGeneratedBlocksHaveTheirExactSize(t *testing.T) {
	for size := 1; size < 2000; size++ {
		block := read(t, Generate(uint64(size), 1, int64(size)), 0)
		require.Len(t, block, size)
		require.EqualValues(t, '\n', block[size-1])
		require.True(t, utf8.Valid(block), "%q", block)
	}
}

func TestGeneratedBlocksDependOnSeedAndIndexAlone(t *testing.T) {
	block := read(t, Generate(1, 3, 1000), 2)
	assert.Equal(t, block, read(t, Generate(1, 80, 1000), 2))
	assert.NotEqual(t, block, read(t, Generate(1, 3, 1000), 1))
	assert.NotEqual(t, block, read(t, Generate(2, 3, 1000), 2))
	assert.NotEqual(t, block, read(t, Generate(2, 3, 1000), 1))
}

// A seed must mean the same text on every platform and in every release.
func TestGeneratedTextIsFixed(t *testing.T) {
	sum := sha256.Sum256(read(t, Generate(7, 4, 1_000_000), 3))
	assert.Equal(t, "ab44da63702a2c9f8634ac7d13cd06d607e9a92bc607e3fb05a76b2bee1d0f4c", fmt.Sprintf("%x", sum))
}

// The ranges span Moby-Dick, Pride and Prejudice, and War and Peace.
func TestGeneratedTextResemblesNovels(t *testing.T) {
	text := read(t, Generate(1, 1, 3_300_000), 0)
	counts := wordcount.Counts{}
	for _, novels := range []struct{ size, fewest, most int }{
		{65_000, 2_900, 4_200},
		{650_000, 12_500, 21_600},
		{3_300_000, 37_100, 45_400}, // War and Peace alone is this long: its 41,282 ± 10%
	} {
		clear(counts)
		counts.AddPlain(text[:novels.size])
		assert.GreaterOrEqual(t, len(counts), novels.fewest, "distinct words in %d bytes", novels.size)
		assert.LessOrEqual(t, len(counts), novels.most, "distinct words in %d bytes", novels.size)
	}
	words := float64(counts.Digest().Words)
	assert.InDelta(t, 5.9, float64(len(text))/words, 0.3, "bytes a word")
	assert.InDelta(t, 0.055, float64(counts["the"])/words, 0.01)
	assert.Positive(t, counts["The"])
	assert.Positive(t, counts["the,"])
	assert.Less(t, utf8.RuneCount(text), len(text), "some text is not ASCII")
	for line := range bytes.Lines(text) {
		require.LessOrEqual(t, len(line), lineWidth+overrun)
	}
}

func TestGenerateRefusesBlocksThatCannotExist(t *testing.T) {
	_, err := Generate(1, 2, 10).Read(2)
	require.EqualError(t, err, "read block 2: the corpus has 2 blocks")
	_, err = Generate(1, 2, 0).Read(0)
	require.ErrorContains(t, err, "want at least 1")
}

func BenchmarkGenerate(b *testing.B) {
	c := Generate(1, 1, 10_400_000)
	b.SetBytes(c.Size(0))
	for b.Loop() {
		read(b, c, 0)
	}
}
