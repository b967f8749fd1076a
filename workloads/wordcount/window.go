package wordcount

import (
	"encoding/binary"
	"math/bits"
)

const (
	// windowSize keeps a window and its word list in the first-level cache.
	windowSize = 4096
	maxWords   = windowSize / 2
	stride     = 64 // bytes of text to one bit mask

	eachByte = 0x0101010101010101
)

// A window holds a copy of some text while its words are counted. Its fixed
// size lets masked indices stand in for bounds checks, and its spare room lets
// loads and stores run past the end.
type window struct {
	text   [windowSize + stride]byte
	edges  [windowSize + 2*stride]uint16 // start and end of each word in turn
	missed [maxWords]uint16              // words left over by countAtHome
}

// split loads text, which must end in white space, and returns its number of
// words. It has no branch that depends on a word's length, since a processor
// would guess that wrongly for most words.
func (w *window) split(text []byte) int {
	size := copy(w.text[:windowSize], text)
	for i := 0; i < stride; i += 8 {
		binary.LittleEndian.PutUint64(w.text[size+i:], eachByte*' ')
	}
	found, before := 0, uint64(0)
	for at := 0; at < size; at += stride {
		inWord := wordMask((*[stride]byte)(w.text[at:]))
		edges := inWord ^ (inWord<<1 | before)
		before = inWord >> 63
		end := found + bits.OnesCount64(edges)
		// Writing a few edges too many is cheaper than stopping at the last.
		for ; found < end; found += 8 {
			out := (*[8]uint16)(w.edges[found:])
			out[0], edges = takeEdge(at, edges)
			out[1], edges = takeEdge(at, edges)
			out[2], edges = takeEdge(at, edges)
			out[3], edges = takeEdge(at, edges)
			out[4], edges = takeEdge(at, edges)
			out[5], edges = takeEdge(at, edges)
			out[6], edges = takeEdge(at, edges)
			out[7], edges = takeEdge(at, edges)
		}
		found = end
	}
	return found / 2
}

// takeEdge returns the position of the lowest bit, and the other bits.
func takeEdge(at int, edges uint64) (position uint16, rest uint64) {
	return uint16(at + bits.TrailingZeros64(edges)), edges & (edges - 1)
}

// word returns the bounds in w.text of the i-th word.
func (w *window) word(i int) (start, end int) {
	i &= maxWords - 1
	return int(w.edges[2*i]), int(w.edges[2*i+1])
}

func (w *window) key(start, end int) key {
	at := start & (windowSize - 1)
	return makeKey((*keyBuffer)(w.text[at:at+len(keyBuffer{})]), end-start)
}

// wordMask sets bit i if b[i] belongs to a word.
func wordMask(b *[stride]byte) uint64 {
	le := binary.LittleEndian
	return wordBits(le.Uint64(b[0:])) |
		wordBits(le.Uint64(b[8:]))<<8 |
		wordBits(le.Uint64(b[16:]))<<16 |
		wordBits(le.Uint64(b[24:]))<<24 |
		wordBits(le.Uint64(b[32:]))<<32 |
		wordBits(le.Uint64(b[40:]))<<40 |
		wordBits(le.Uint64(b[48:]))<<48 |
		wordBits(le.Uint64(b[56:]))<<56
}

// wordBits tests eight bytes at once. Adding 0x80-n to a 7-bit value sets its
// top bit if the value is at least n, and cannot carry into the next byte.
func wordBits(x uint64) uint64 {
	const (
		tops   = eachByte * 0x80
		gather = 0x0002040810204081 // moves the eight top bits into the top byte
	)
	low := x &^ tops
	notBlank := (low ^ eachByte*' ') + eachByte*(0x80-1)
	tabToReturn := (low + eachByte*(0x80-'\t')) ^ (low + eachByte*(0x80-'\r'-1))
	return (((notBlank ^ tabToReturn) | x) & tops) * gather >> 56
}

func isSpace(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' }

// firstSpace returns the index of the first white space, which must exist.
func firstSpace(text []byte) int {
	i := 0
	for !isSpace(text[i]) {
		i++
	}
	return i
}

// afterLastSpace returns the length of text without its unfinished last word.
func afterLastSpace(text []byte) int {
	n := len(text)
	for n > 0 && !isSpace(text[n-1]) {
		n--
	}
	return n
}
