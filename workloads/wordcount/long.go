package wordcount

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

// longTable holds words of any length, end to end in one buffer. Unlike a map
// with string keys, it allocates nothing when it is filled again after reset.
type longTable struct {
	slots []longSlot // a power of two, probed linearly
	used  int
	text  []byte
}

// A longSlot is free if its count is zero.
type longSlot struct {
	hash, count uint64
	start, end  int // in longTable.text
}

func newLongTable() longTable { return longTable{slots: make([]longSlot, 64)} }

func (t *longTable) add(word []byte, count uint64) {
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
func (t *longTable) probe(hash uint64, word []byte) *longSlot {
	mask := uint64(len(t.slots) - 1)
	for i := hash; ; i++ {
		s := &t.slots[i&mask]
		if s.count == 0 || s.hash == hash && bytes.Equal(t.text[s.start:s.end], word) {
			return s
		}
	}
}

func (t *longTable) grow() {
	old := t.slots
	t.slots = make([]longSlot, 2*len(old))
	for _, s := range old {
		if s.count > 0 {
			*t.probe(s.hash, t.text[s.start:s.end]) = s
		}
	}
}

func (t *longTable) reset() {
	clear(t.slots)
	t.used = 0
	t.text = emptied(t.text)
}

func (t *longTable) each(visit func(word []byte, count uint64)) {
	for _, s := range t.slots {
		if s.count > 0 {
			visit(t.text[s.start:s.end], s.count)
		}
	}
}
