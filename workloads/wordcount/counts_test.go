package wordcount

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDigestIsFixed(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	var a, twelve, long uint64 = 0x481002bdd0416273, 0xae33dcbe55600801, 0xcfe1f278fa89835c
	got := runTask(New(), []byte("a twelve-bytes a a "+alphabet))
	assert.Equal(t, Digest{Words: 5, Sum: 3*a + twelve + long}, got)
}

func TestDigestsOfBlocksAddUp(t *testing.T) {
	c, whole := New(), Counts{}
	var sum Digest
	for seed := range uint64(4) {
		block := generate(t, seed, 50_000)
		sum = sum.Add(runTask(c, block))
		whole.AddPlain(block)
	}
	assert.Equal(t, whole.Digest(), sum)
}

func TestDigestTellsCountsApart(t *testing.T) {
	seen := map[Digest]string{}
	for _, text := range []string{"", "a a b", "a b b", "A a b", "a ab", "aa b", "a ba", "a\x00 a b"} {
		d := plainCounts([]byte(text)).Digest()
		assert.NotContains(t, seen, d, "%q", text)
		seen[d] = text
	}
}

func TestEncodingIsFixed(t *testing.T) {
	c := New()
	runTask(c, []byte(strings.Repeat("word ", 300)))
	assert.Equal(t, "kept\x02\x10word\xac\x02\x00", string(c.AppendCounts([]byte("kept"))))
	assert.Equal(t, "\x13word", string(AppendRecord(nil, []byte("word"), 3)))
}

func TestEncodedCountsAddUp(t *testing.T) {
	c := New()
	runTask(c, []byte("a b a"))
	counts := Counts{"b": 10}
	require.NoError(t, counts.AddEncoded(c.AppendCounts(c.AppendCounts(nil))))
	assert.Equal(t, Counts{"a": 4, "b": 12}, counts)
}

func TestDamagedEncodingAddsNothing(t *testing.T) {
	c := New()
	runTask(c, []byte("one two two a-rather-long-word"))
	data := c.AppendCounts(nil)
	counts := Counts{}
	for n := 1; n < len(data); n++ {
		require.ErrorIs(t, counts.AddEncoded(data[:n]), errDamaged, "first %d bytes", n)
	}
	require.ErrorIs(t, counts.AddEncoded([]byte("\x02\x04a\x00\x00")), errDamaged, "a count of zero")
	require.ErrorContains(t, counts.AddEncoded([]byte{1, 0}), "version 1")
	assert.Empty(t, counts)
}

func FuzzAddEncoded(f *testing.F) {
	f.Add([]byte("\x02\x10word\xac\x02\x00"))
	f.Add([]byte("\x02\x05a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		counts := Counts{}
		if counts.AddEncoded(data) != nil {
			require.Empty(t, counts)
		}
		require.NotContains(t, counts, "")
	})
}

func TestWriteTSV(t *testing.T) {
	var out strings.Builder
	require.NoError(t, Counts{"b": 1, "é": 2, `"a"`: 3, "Z": 4, "\xff": 5, "b\x01": 6}.WriteTSV(&out))
	assert.Equal(t, "\"a\"\t3\nZ\t4\nb\t1\nb\x01\t6\né\t2\n\xff\t5\n", out.String())
}

func TestWriteTSVReportsErrors(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "counts.tsv"))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	assert.ErrorIs(t, Counts{"a": 1}.WriteTSV(file), os.ErrClosed)
}
