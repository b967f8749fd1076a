package wordcount

import "github.com/cespare/xxhash/v2"

// A Digest stands for a set of counts. It does not depend on the order of the
// words, the process or the architecture, and the digests of a text's blocks
// add up to the digest of the text.
type Digest struct {
	Words uint64 // occurrences of all words
	Sum   uint64 // Σ count × XXH64(word), modulo 2⁶⁴
}

// Add returns the digest of both texts together.
func (d Digest) Add(other Digest) Digest {
	return Digest{Words: d.Words + other.Words, Sum: d.Sum + other.Sum}
}

func (d *Digest) count(word []byte, count uint64) {
	d.Words += count
	d.Sum += count * xxhash.Sum64(word)
}
