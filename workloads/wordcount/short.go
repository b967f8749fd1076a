package wordcount

import (
	"encoding/binary"
	"math/bits"
)

const (
	// maxShort is the longest word that fits a slot: 99% of English text.
	maxShort = 12
	// initialSlots takes half a megabyte of a novel without growing.
	initialSlots = 1 << 15
)

// A key is a short word, each byte XORed with a space and the rest zero. No
// word holds a space, so a key needs no length, and head is never zero.
type key struct {
	head uint64
	tail uint32
	hash uint32 // of head and tail; it names a slot and is no part of a Digest
}

type keyBuffer [maxShort]byte

// keyMasks selects a word's bytes, by its length.
var keyMasks = func() (masks [16]key) {
	for n := range maxShort + 1 {
		masks[n] = key{head: 1<<(8*min(n, 8)) - 1, tail: 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// cutKey returns the key whose n bytes start b.
func cutKey(b *keyBuffer, n int) key {
	mask := &keyMasks[n&15]
	return makeKey(binary.LittleEndian.Uint64(b[:])&mask.head, binary.LittleEndian.Uint32(b[8:])&mask.tail)
}

func makeKey(head uint64, tail uint32) key {
	return key{head, tail, uint32((head*0x9e3779b97f4a7c15 + uint64(tail)*0xd6e8feb86659fd93) >> 32)}
}

func keyOf(word []byte) key {
	var buf keyBuffer
	for i, b := range word {
		buf[i] = b ^ ' '
	}
	return cutKey(&buf, len(word))
}

// A slot is 16 bytes, four to a cache line. It is free if head is zero.
type slot struct {
	head  uint64
	tail  uint32
	count uint32
}

// word spells out the slot's word in buf.
func (s slot) word(buf *keyBuffer) []byte {
	binary.LittleEndian.PutUint64(buf[:], s.head^blanks)
	binary.LittleEndian.PutUint32(buf[8:], s.tail^blanks>>32)
	return buf[:(bits.Len64(s.head)+7)/8+(bits.Len32(s.tail)+7)/8]
}

// shortTable holds short words inline, by open addressing with linear probing.
type shortTable struct {
	slots   []slot // a power of two
	used    int
	total   uint64 // of all counts
	fetched uint32 // keeps the compiler from dropping fetch's loads
}

func newShortTable() shortTable { return shortTable{slots: make([]slot, initialSlots)} }

// home returns the first slot to try.
func home(hash uint32, slots []slot) uint64 { return uint64(hash) * uint64(len(slots)) >> 32 }

func after(i uint64, slots []slot) uint64 { return (i + 1) & uint64(len(slots)-1) }

func crowded(used, slots int) bool { return used > slots/8*5 }

// add counts each key once.
func (t *shortTable) add(keys []key) {
	for crowded(t.used+len(keys), len(t.slots)) {
		t.grow()
	}
	t.fetch(keys)
	slots, used := t.slots, t.used
	for _, k := range keys {
		for i := home(k.hash, slots); ; i = after(i, slots) {
			s := &slots[i]
			if s.head == k.head && s.tail == k.tail {
				s.count++
				break
			}
			if s.head == 0 {
				*s = slot{k.head, k.tail, 1}
				used++
				break
			}
		}
	}
	t.used = used
	t.total += uint64(len(keys))
}

// fetch brings the keys' slots into cache. It has no branch and no store, so
// the processor waits for many misses at once. This matters because tasks take
// turns on a core, and each finds its table cold.
func (t *shortTable) fetch(keys []key) {
	slots := t.slots
	var sum uint32
	for i := range keys {
		sum += slots[home(keys[i].hash, slots)].count
	}
	t.fetched = sum
}

func (t *shortTable) grow() {
	slots := make([]slot, 2*len(t.slots))
	for _, s := range t.slots {
		if s.head == 0 {
			continue
		}
		i := home(makeKey(s.head, s.tail).hash, slots)
		for ; slots[i].head != 0; i = after(i, slots) {
			if s.count > slots[i].count { // the more frequent word stays nearer home
				s, slots[i] = slots[i], s
			}
		}
		slots[i] = s
	}
	t.slots = slots
}

func (t *shortTable) reset() {
	clear(t.slots)
	t.used, t.total = 0, 0
}

func (t *shortTable) each(visit func(word []byte, count uint64)) {
	var buf keyBuffer
	for _, s := range t.slots {
		if s.head != 0 {
			visit(s.word(&buf), uint64(s.count))
		}
	}
}
