package wordcount

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	// maxShort is the longest word that fits a slot: 99% of English text.
	maxShort     = 12
	initialSlots = 1 << 10
	// carryAt is the count that addShort moves out of a slot. countAtHome
	// stops one short of it.
	carryAt = math.MaxUint32
)

// A key is a short word, each byte XORed with a space and the rest zero. No
// word holds a space, so a key needs no length, and head is never zero.
type key struct {
	head uint64
	tail uint32
}

type keyBuffer [maxShort]byte

// keyMasks selects a word's bytes, by its length. The mask after maxShort is
// for all longer words, and makes a key that no slot holds: a tail, no head.
var keyMasks = func() (masks [16]key) {
	for n := range maxShort + 1 {
		masks[n] = key{head: 1<<(8*min(n, 8)) - 1, tail: 1<<(8*max(n-8, 0)) - 1}
	}
	masks[maxShort+1] = key{tail: math.MaxUint32}
	return masks
}()

// makeKey returns the key of the n-byte word that starts b.
func makeKey(b *keyBuffer, n int) key {
	mask := &keyMasks[min(n, maxShort+1)&15]
	return key{
		head: (binary.LittleEndian.Uint64(b[:]) ^ eachByte*' ') & mask.head,
		tail: (binary.LittleEndian.Uint32(b[8:]) ^ 0x20202020) & mask.tail,
	}
}

// word spells k out in buf.
func (k key) word(buf *keyBuffer) []byte {
	binary.LittleEndian.PutUint64(buf[:], k.head^eachByte*' ')
	binary.LittleEndian.PutUint32(buf[8:], k.tail^0x20202020)
	return buf[:(bits.Len64(k.head)+7)/8+(bits.Len32(k.tail)+7)/8]
}

func (k key) hash() uint64 {
	hi, lo := bits.Mul64(k.head^0x9e3779b97f4a7c15, uint64(k.tail)^0xd6e8feb86659fd93)
	return hi ^ lo
}

// A slot is 16 bytes, four to a cache line. It is free if head is zero.
type slot struct {
	head  uint64
	tail  uint32
	count uint32
}

// shortTable holds short words inline, by open addressing with linear probing.
type shortTable struct {
	slots []slot // a power of two
	used  int
}

func newShortTable() shortTable { return shortTable{slots: make([]slot, initialSlots)} }

// countAtHome counts those of the window's words that sit in the first slot
// that their hash names, as frequent words do because they arrive first. It
// lists the others in w.missed and returns their number. No branch depends on
// the table, so the processor waits for many cache misses at once, and the
// slots are in cache when the missed words come back to them.
func (t *shortTable) countAtHome(w *window, words int) (missed int) {
	slots := t.slots
	mask := uint64(len(slots) - 1)
	for i := range words {
		k := w.key(w.word(i))
		s := &slots[k.hash()&mask]
		hit := 0
		if (s.head^k.head)|uint64(s.tail^k.tail) == 0 {
			hit = 1
		}
		w.missed[missed&(maxWords-1)] = uint16(i)
		if s.count == carryAt-1 {
			hit = 0
		}
		s.count += uint32(hit)
		missed += 1 - hit
	}
	return missed
}

// slotFor returns the slot of k, and claims one if k is new.
func (t *shortTable) slotFor(k key) *slot {
	s := t.probe(k)
	if s.head == 0 {
		if t.used++; crowded(t.used, len(t.slots)) {
			t.grow()
			s = t.probe(k)
		}
		s.head, s.tail = k.head, k.tail
	}
	return s
}

// probe returns the slot that holds k, or the free one that would.
func (t *shortTable) probe(k key) *slot {
	mask := uint64(len(t.slots) - 1)
	for i := k.hash(); ; i++ {
		if s := &t.slots[i&mask]; s.head == 0 || s.head == k.head && s.tail == k.tail {
			return s
		}
	}
}

func crowded(used, slots int) bool { return used > slots/8*5 }

func (t *shortTable) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.head != 0 {
			*t.probe(key{s.head, s.tail}) = s
		}
	}
}

func (t *shortTable) reset() {
	clear(t.slots)
	t.used = 0
}

func (t *shortTable) each(visit func(word []byte, count uint64)) {
	var buf keyBuffer
	for _, s := range t.slots {
		if s.head != 0 {
			visit(key{s.head, s.tail}.word(&buf), uint64(s.count))
		}
	}
}
