package wordcount

import (
	"encoding/binary"
	"math/bits"
)

const (
	// windowSize keeps a window and its keys in the first-level cache.
	windowSize = 4096
	maxWords   = windowSize / 2
	// step is how many bytes split takes from one 64-bit mask. The other bits
	// show where a short word that starts in those bytes ends.
	step    = 48
	padding = 128

	eachByte = 0x0101010101010101
	blanks   = eachByte * ' '
)

// A window holds a copy of some text while its words are found. Its fixed size
// spares bounds checks, and its padding lets loads run past the text's end.
type window struct {
	text   [windowSize + padding]byte       // each byte XORed with a space, as in a key
	spaces [(windowSize + padding) / 8]byte // a bit for each byte of text
	short  [maxWords]key
	long   [windowSize / 8]uint16
}

// split returns the keys of the short words in text and the offsets of the
// long ones. The text must fit the window and end in white space. No branch
// depends on the length of a short word, which a processor cannot guess.
func (w *window) split(text []byte) (short []key, long []uint16) {
	w.load(text)
	var shorts, longs uint
	afterSpace := uint64(1)
	for base := uint(0); base < uint(len(text)); base += step {
		spaces := binary.LittleEndian.Uint64(w.spaces[base/8:])
		near := (*[64 + maxShort]byte)(w.text[base:])
		starts := (spaces<<1 | afterSpace) &^ spaces & (1<<step - 1)
		afterSpace = spaces >> (step - 1) & 1
		for ; starts != 0; starts &= starts - 1 {
			at := bits.TrailingZeros64(starts) & 63
			ends := spaces >> at & (1<<(maxShort+1) - 1)
			if ends == 0 {
				w.long[longs%uint(len(w.long))] = uint16(base) + uint16(at)
				longs++
				continue
			}
			w.short[shorts%maxWords] = cutKey((*keyBuffer)(near[at:at+maxShort]), bits.TrailingZeros64(ends))
			shorts++
		}
	}
	return w.short[:shorts], w.long[:longs]
}

// load copies text in, pads it with spaces, and marks all white space.
func (w *window) load(text []byte) {
	size := copy(w.text[:windowSize], text)
	for i := 0; i < padding; i += 8 {
		binary.LittleEndian.PutUint64(w.text[size+i:], blanks)
	}
	for base := 0; base < size+step; base += 64 {
		in, out := (*[64]byte)(w.text[base:]), (*[8]byte)(w.spaces[base/8:])
		out[0] = spaceBits(xorBlanks(in[0:]))
		out[1] = spaceBits(xorBlanks(in[8:]))
		out[2] = spaceBits(xorBlanks(in[16:]))
		out[3] = spaceBits(xorBlanks(in[24:]))
		out[4] = spaceBits(xorBlanks(in[32:]))
		out[5] = spaceBits(xorBlanks(in[40:]))
		out[6] = spaceBits(xorBlanks(in[48:]))
		out[7] = spaceBits(xorBlanks(in[56:]))
	}
}

// xorBlanks XORs eight bytes with a space, in place, and returns them.
func xorBlanks(b []byte) uint64 {
	x := binary.LittleEndian.Uint64(b) ^ blanks
	binary.LittleEndian.PutUint64(b, x)
	return x
}

// spaceBits finds the white space among eight bytes, each XORed with a space.
// Adding 0x80-n to a 7-bit value sets its top bit if the value is at least n,
// and cannot carry into the next byte.
func spaceBits(x uint64) byte {
	const (
		tops   = eachByte * 0x80
		gather = 0x0002040810204081 // moves the eight top bits into the top byte
	)
	low := x &^ tops
	notBlank := low + eachByte*(0x80-1)
	tabToReturn := (low + eachByte*(0x80-('\t'^' '))) ^ (low + eachByte*(0x80-('\r'^' ')-1))
	return byte((tops &^ ((notBlank ^ tabToReturn) | x)) * gather >> 56)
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
