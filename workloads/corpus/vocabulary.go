package corpus

import (
	"math/bits"
	"math/rand/v2"
	"strings"
	"sync"
)

const (
	vocabularySize = 1 << 16
	// Zipf's law holds up to about this rank. Beyond it, as in novels,
	// frequency falls with the square of the rank.
	coreWords = 2200

	quantileBits = 12
	quantiles    = 1 << quantileBits
)

// The most frequent words are English, so that a search for one finds it.
const commonWords = `the and of to a in he that his was with it had her not at
	i as him but for on is she you all from by be were they this which have so
	said one what there an who or their when are would them been now no if up
	out my could more will only did into we me some very`

// A spelling holds a word and, in its last byte, the word's length. Every
// word starts with an ASCII letter.
type spelling [16]byte

func (s *spelling) letters() []byte { return s[:s[len(s)-1]] }

// vocabulary is the one language of all generated text.
type vocabulary struct {
	words [vocabularySize]spelling // most frequent first
	// ranks[q] is the rank, in 16.16 fixed point, below which q/quantiles of
	// all draws fall: a distribution small enough to stay in cache.
	ranks [quantiles + 1]uint64
}

var theVocabulary = sync.OnceValue(func() *vocabulary {
	v := new(vocabulary)
	v.spellWords()
	v.spreadRanks()
	return v
})

// pick turns a uniform draw into a word.
func (v *vocabulary) pick(draw uint32) *spelling {
	const restBits = 32 - quantileBits
	q, rest := draw>>restBits, uint64(draw&(1<<restBits-1))
	rank := v.ranks[q] + (v.ranks[q+1]-v.ranks[q])*rest>>restBits
	return &v.words[uint16(rank>>16)]
}

func (v *vocabulary) spreadRanks() {
	weight := func(rank uint64) uint64 { return 1 << 50 / ((2*rank + 4) * (rank + coreWords)) }
	var total uint64
	for rank := range uint64(vocabularySize) {
		total += weight(rank)
	}
	var rank, below uint64
	for q := range uint64(quantiles) {
		goal := total * q / quantiles
		for ; below+weight(rank) <= goal; rank++ {
			below += weight(rank)
		}
		v.ranks[q] = rank<<16 + (goal-below)<<16/weight(rank)
	}
	v.ranks[quantiles] = vocabularySize << 16
}

func (v *vocabulary) spellWords() {
	random := rand.NewPCG(1, 1)
	common := strings.Fields(commonWords)
	taken := make(map[string]bool, vocabularySize)
	for rank := 0; rank < vocabularySize; {
		var word string
		if rank < len(common) {
			word = common[rank]
		} else {
			word = invent(random, rank)
		}
		if !taken[word] {
			taken[word] = true
			s := &v.words[rank]
			s[len(s)-1] = byte(copy(s[:], word))
			rank++
		}
	}
}

// invent makes up a word of at most 15 bytes. Rarer words are longer.
func invent(random *rand.PCG, rank int) string {
	below := func(n int) int { return int(random.Uint64() % uint64(n)) }
	alphabets := [2]string{"bccddfghhkllmmnnnprrrsssttttvwy", "aaaeeeeiiioouu"}
	spread := min(bits.Len(uint(rank))-4, 7)
	word := make([]byte, 3+below(2)+below(spread)+below(spread)*below(3)/3)
	word = word[:min(len(word), len(spelling{})-2)]
	first := below(4) / 3
	for i := range word {
		alphabet := alphabets[(first+i)%2]
		word[i] = alphabet[below(len(alphabet))]
	}
	if below(12) == 0 {
		word[0] &^= toCapital // a name
	}
	if below(25) == 0 {
		accents := []string{"é", "á", "ë", "ö"}
		return string(word[:1]) + accents[below(len(accents))] + string(word[2:])
	}
	return string(word)
}
