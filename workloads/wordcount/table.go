package wordcount

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

// Table counts words of any length, and holds them end to end in one buffer. Unlike
// a map with string keys, it allocates nothing when it is filled again after Reset.
type Table struct {
	slots []longSlot // a power of two, probed linearly
	used  int
	text  []byte
}

// A longSlot is free if its count is zero.
type longSlot struct {
	hash, count uint64
	start, end  int // in Table.text
}

// NewTable returns an empty Table.
func NewTable() Table { return Table{slots: make([]longSlot, 64)} }

// Add counts a word so many times, at least once. It does not retain word.
func (t *Table) Add(word []byte, count uint64) {
	hash := xxhash.Sum64(word)
	s := t.probe(hash, word)
	if s.count > 0 {
		s.count += count
		return
	}
	*s = longSlot{hash: hash, count: count, start: len(t.text), end: len(t.text) + len(word)}
	t.text = append(t.text, word...)
	if t.used++; crowded(t.used, len(t.slots)) {
		t.grow()
	}
}

// probe returns the slot that holds word, or the free one that would.
func (t *Table) probe(hash uint64, word []byte) *longSlot {
	mask := uint64(len(t.slots) - 1)
	for i := hash; ; i++ {
		s := &t.slots[i&mask]
		if s.count == 0 || s.hash == hash && bytes.Equal(t.text[s.start:s.end], word) {
			return s
		}
	}
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]longSlot, 2*len(old))
	for _, s := range old {
		if s.count > 0 {
			*t.probe(s.hash, t.text[s.start:s.end]) = s
		}
	}
}

// Size is about the memory that the words need, in bytes.
func (t *Table) Size() int {
	const perWord = 2 * 32 // a slot, and a free one beside it
	return t.used*perWord + len(t.text)
}

// Reset empties the Table and keeps its memory.
func (t *Table) Reset() {
	clear(t.slots)
	t.used = 0
	t.text = emptied(t.text)
}

// Each visits every word once, in no order. visit must not retain word.
func (t *Table) Each(visit func(word []byte, count uint64)) {
	for _, s := range t.slots {
		if s.count > 0 {
			visit(t.text[s.start:s.end], s.count)
		}
	}
}
