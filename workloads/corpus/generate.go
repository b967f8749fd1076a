package corpus

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	lineWidth = 66 // a line ends with the first word to pass this column
	// overrun is room for the last word of a block and its punctuation, which
	// are stored whole before the block is cut to size.
	overrun = 32
)

// Generate returns seeded, novel-like text. Each block is exactly blockSize
// bytes, ends in a newline, and depends only on the seed and its index. Only
// integer arithmetic is used, so the text is the same on every platform.
func Generate(seed uint64, blocks int, blockSize int64) Corpus {
	return GenerateSized(seed, slices.Repeat([]int64{blockSize}, blocks))
}

// GenerateSized is [Generate] with a size for each block.
func GenerateSized(seed uint64, sizes []int64) Corpus { return generated{seed: seed, sizes: sizes} }

type generated struct {
	seed  uint64
	sizes []int64
}

func (g generated) Blocks() int      { return len(g.sizes) }
func (g generated) Size(i int) int64 { return g.sizes[i] }

func (g generated) Read(i int) ([]byte, error) {
	if err := checkIndex(g, i); err != nil {
		return nil, err
	}
	if g.sizes[i] < 1 {
		return nil, fmt.Errorf("generate block %d: its size is %d bytes, want at least 1", i, g.sizes[i])
	}
	return compose(rand.NewPCG(g.seed, uint64(i)), int(g.sizes[i])), nil
}

func compose(random *rand.PCG, size int) []byte {
	words := theVocabulary()
	text := make([]byte, size+overrun)
	at, lastWord, lineEnd := 0, 0, lineWidth
	capital := byte(toCapital)
	for at <= size {
		draw := random.Uint64()
		word, gap := words.pick(uint32(draw>>32)), &gaps[uint8(draw)]

		lastWord = at
		*(*spelling)(text[at:]) = *word
		text[at] = word.letters()[0] &^ capital
		at += len(word.letters())
		*(*[8]byte)(text[at:]) = gap.text
		at += gap.length
		capital = gap.capital

		if at > lineEnd || gap.endsLine {
			text[at-1] = '\n'
			lineEnd = at + lineWidth
		}
	}
	// Blank lines replace the word that did not fit, so that none is cut short.
	for i := lastWord; i < size; i++ {
		text[i] = '\n'
	}
	text[size-1] = '\n'
	return text[:size:size]
}

// toCapital is the bit that a small ASCII letter has and its capital lacks.
const toCapital = 'a' - 'A'

// A gap is what follows a word: any punctuation, then white space.
type gap struct {
	text     [8]byte
	length   int
	capital  byte // toCapital if the next word starts a sentence
	endsLine bool
}

// gaps holds each gap in proportion to its frequency.
var gaps = func() (table [256]gap) {
	kinds := []struct {
		text         string
		share        int
		endsSentence bool
	}{
		{", ", 18, false}, {"; ", 2, false}, {"’s ", 1, false}, {",” ", 1, false},
		{". ", 7, true}, {"! ", 1, true}, {"? ", 1, true},
		{".\n\n", 3, true}, {".”\n\n", 2, true},
		{" ", 220, false},
	}
	filled := table[:0]
	for _, kind := range kinds {
		g := gap{length: len(kind.text), endsLine: kind.text[len(kind.text)-1] == '\n'}
		copy(g.text[:], kind.text)
		if kind.endsSentence {
			g.capital = toCapital
		}
		for range kind.share {
			filled = append(filled, g)
		}
	}
	return table
}()
