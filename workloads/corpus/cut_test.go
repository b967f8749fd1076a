package corpus

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func cutString(t *testing.T, text string, blocks int, maxBlock int64) []string {
	t.Helper()
	cuts, err := cut(t.Context(), strings.NewReader(text), int64(len(text)), blocks, maxBlock)
	require.NoError(t, err)
	var pieces []string
	for i := range len(cuts) - 1 {
		pieces = append(pieces, text[cuts[i]:cuts[i+1]])
	}
	return pieces
}

func TestCut(t *testing.T) {
	long := strings.Repeat("x", 40) + "\n"
	for _, c := range []struct {
		name     string
		blocks   int
		maxBlock int64
		want     []string
	}{
		{"equal lines", 3, 99, []string{"a b\n", "c d\n", "e f\n"}},
		{"the nearer line end, not the nearer space", 2, 99, []string{"a b\nc d e f\n", "g h\ni j\n"}},
		{"after CRLF", 2, 99, []string{"a b\r\n", "c d\r\n"}},
		{"a line longer than a block", 3, 99, []string{"a b ", "c d ", "e f\n"}},
		{"too few places", 9, 99, []string{"one ", "two\n"}},
		{"one word", 9, 99, []string{long}},
		{"a long word last", 4, 99, []string{"a ", "b ", "c ", long}},
		{"a long word first", 3, 99, []string{long, "a\nb\n", "c\nd\n"}},
		{"more where one would be too large", 1, 4, []string{"a b\n", "c d\n", "e f\n"}},
		{"more where lines do not fit", 2, 6, []string{"a b\n", "c d\n", "e f\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, cutString(t, strings.Join(c.want, ""), c.blocks, c.maxBlock))
		})
	}
}

func TestCutMakesNearEqualBlocksOfWholeLines(t *testing.T) {
	text := string(read(t, Generate(1, 1, 500_000), 0))
	for _, n := range []int{1, 2, 7, 85, 1000} {
		blocks := cutString(t, text, n, statedLimits.block)
		require.Len(t, blocks, n)
		for _, block := range blocks {
			require.InDelta(t, len(text)/n, len(block), lineWidth+overrun)
			require.True(t, strings.HasSuffix(block, "\n"))
		}
	}
}

// requireSoundCut checks what must hold for any text, with the lowest limit
// on blocks that its longest word allows, plus slack.
func requireSoundCut(t *testing.T, text string, n int, slack int64) {
	t.Helper()
	text += "\n"
	places, word, longest := 0, 0, 1
	for i := range len(text) {
		if word++; strings.Contains(whiteSpace, text[i:i+1]) {
			places, word, longest = places+1, 0, max(longest, word-1)
		}
	}
	maxBlock := 2*int64(longest) + slack
	blocks := cutString(t, text, n, maxBlock)
	require.Equal(t, text, strings.Join(blocks, ""))
	if int64(len(text)) <= maxBlock {
		require.Len(t, blocks, min(n, places))
	}
	require.GreaterOrEqual(t, len(blocks), min(n, places))
	for _, block := range blocks {
		require.NotEmpty(t, block)
		require.LessOrEqual(t, int64(len(block)), maxBlock)
		require.Contains(t, whiteSpace, block[len(block)-1:])
	}
}

func TestCutRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var text strings.Builder
		longest := 1 + random.IntN(14)
		for range random.IntN(40) {
			text.WriteString(strings.Repeat("x", random.IntN(1<<random.IntN(longest))))
			text.WriteByte("  \r\n"[random.IntN(4)])
		}
		requireSoundCut(t, text.String(), 1+random.IntN(50), random.Int64N(1<<random.IntN(20)))
	}
}

func FuzzCut(f *testing.F) {
	f.Add("one two\r\nthree\n\n\xff four", uint8(3), uint16(0))
	f.Fuzz(func(t *testing.T, text string, blocks uint8, slack uint16) {
		requireSoundCut(t, text, 1+int(blocks), int64(slack))
	})
}
