package work

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads/corpus"
	"rundata/workloads/wordcount"
)

func feed(w io.WriteCloser, text []byte, batch int) error {
	for piece := range slices.Chunk(text, batch) {
		_, _ = w.Write(piece) // only Close reports
	}
	return w.Close()
}

func countsOf(t *testing.T, counter *wordcount.Counter) wordcount.Counts {
	t.Helper()
	counts := wordcount.Counts{}
	require.NoError(t, counts.AddEncoded(counter.AppendCounts(nil)))
	require.Equal(t, counts.Digest(), counter.Digest())
	return counts
}

func bothWays(t *testing.T, spec Spec, text []byte, batch int) wordcount.Counts {
	t.Helper()
	counter, plain := wordcount.New(), wordcount.Counts{}
	w, err := spec.Start(t.Context(), counter)
	require.NoError(t, err)
	require.NoError(t, feed(w, text, batch))
	spec.AddPlain(plain, text)
	require.Equal(t, plain, countsOf(t, counter), "%+v of %q in batches of %d", spec, text, batch)
	return plain
}

func TestCasesWorkedByHand(t *testing.T) {
	const text = "the whale, the  whaler\r\n\nno\tmatch here\nwhale the whale,"
	for spec, want := range map[Spec]wordcount.Counts{
		{Kind: Grep, Pattern: `whale\w*`}: {"whale": 3, "whaler": 1},
		{Kind: Grep, Pattern: `\w+$`}:     {"whaler": 1, "here": 1},
		{Kind: Grep, Pattern: `here\s*w`}: {},
		{Kind: Pairs}:                     {"the whale,": 2, "whale, the": 1, "the whaler": 1, "no match": 1, "match here": 1, "whale the": 1},
	} {
		assert.Equal(t, want, bothWays(t, spec, []byte(text), 5), spec)
	}
}

func TestBatchesOfAnySizeGiveThePlainCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	specs := []Spec{{Kind: WordCount}, {Kind: Pairs}}
	for _, pattern := range []string{`ab*`, `^a`, `b$`, `a\sb`, `a\nb`, `\na`, `.*`, `x*`, `a `, `(?i)A+`} {
		specs = append(specs, Spec{Kind: Grep, Pattern: pattern})
	}
	for range 600 {
		text := make([]byte, random.IntN(80))
		for i := range text {
			text[i] = "aaabbb  \t\r\n\n\xff"[random.IntN(13)]
		}
		bothWays(t, specs[random.IntN(len(specs))], text, 1+random.IntN(20))
	}
}

func pipe(ctx context.Context, t *testing.T, script string, patience time.Duration) (wordcount.Counts, error) {
	t.Helper()
	counter := wordcount.New()
	c, err := startCommand(ctx, []string{"sh", "-c", script}, patience, counter.AddKey)
	require.NoError(t, err)
	err = feed(c, []byte(strings.Repeat("a b\nc\n", 100_000)), 64<<10)
	return countsOf(t, counter), err
}

func TestACommandsLinesAreCounted(t *testing.T) {
	for script, want := range map[string]wordcount.Counts{
		"tr a-z A-Z":                   {"A B": 100_000, "C": 100_000},
		"head -n 1":                    {"a b": 1},
		`printf 'x\t1\r\n\nno end'`:    {"x\t1": 1, "no end": 1},
		"echo aside >&2; cat >&- || :": {},
	} {
		got, err := pipe(t.Context(), t, script, time.Minute)
		require.NoError(t, err, script)
		assert.Equal(t, want, got, script)
	}
}

func TestACommandThatFailsOrHangsSaysSo(t *testing.T) {
	_, err := pipe(t.Context(), t, "echo no such model >&2; exit 3", time.Minute)
	require.EqualError(t, err, "the command failed: exit status 3; its standard error ends: no such model")
	for _, script := range []string{"sleep 1000 | cat", "cat >/dev/null; sleep 1000"} {
		_, err = pipe(t.Context(), t, script, 50*time.Millisecond)
		require.ErrorContains(t, err, "neither read nor ended for 50ms", script)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = pipe(ctx, t, "sleep 1000", time.Minute)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func BenchmarkKinds(b *testing.B) {
	text, err := corpus.Generate(1, 1, 4<<20).Read(0)
	require.NoError(b, err)
	for _, spec := range []Spec{{Kind: Grep, Pattern: `whal\w+`}, {Kind: WordCount}, {Kind: Pairs}} {
		b.Run(string(spec.Kind), func(b *testing.B) {
			counter := wordcount.New()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				w, err := spec.Start(b.Context(), counter)
				require.NoError(b, err)
				require.NoError(b, feed(w, text, 64<<10))
			}
		})
	}
}
