package wordcount

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// A Digest stands for a set of counts. It does not depend on the order of the
// words, the process or the architecture, and the digests of a text's blocks
// add up to the digest of the text.
type Digest struct {
	Words uint64 // occurrences of all words
	Sum   uint64 // Σ count × hash(word), modulo 2⁶⁴
}

// Add returns the digest of both texts together.
func (d Digest) Add(other Digest) Digest {
	return Digest{Words: d.Words + other.Words, Sum: d.Sum + other.Sum}
}

// AddWord returns the digest with so many more of a word.
func (d Digest) AddWord(word []byte, count uint64) Digest { return d.with(hashWord(word), count) }

func (d Digest) with(hash, count uint64) Digest {
	return d.Add(Digest{Words: count, Sum: count * hash})
}

// hashWord is the hash in a Digest. A word of up to 12 bytes is hashed in the
// form that a slot holds it, so that Counter.Digest need not spell it out.
func hashWord(word []byte) uint64 {
	var padded [12]byte
	if len(word) > len(padded) {
		return xxhash.Sum64(word)
	}
	for i, b := range word {
		padded[i] = b ^ ' '
	}
	return hashShort(binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint32(padded[8:]))
}

func hashShort(head uint64, tail uint32) uint64 { return mix(mix(head) + uint64(tail)) }

// mix is SplitMix64's output function: one to one, and each bit of the input
// changes every bit of the output about half the time.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
