// Package wordcount counts words twice over: quickly, with Counter, for the
// tasks of a job, and plainly, with Counts, to verify them. A Digest compares
// the two without moving the counts.
//
// A word is a run of bytes between ASCII white space (space, \t, \n, \v, \f
// and \r). Case is kept, and the bytes need not be UTF-8.
//
// Start reading at Counter.Write. docs/wordcount.md describes the method.
package wordcount

import "math"

// maxKeptBuffer bounds each byte buffer that survives Reset, so that one
// enormous word does not stay in the memory of every slot that met it.
const maxKeptBuffer = 16 << 20

// Counter counts the words of a stream. It is not safe for concurrent use.
type Counter struct {
	short   shortTable
	long    Table
	partial []byte // the word that the last batch ended in
	window  window
}

// New returns an empty Counter.
func New() *Counter {
	return &Counter{short: newShortTable(), long: NewTable()}
}

// Write counts the words in a batch of any size. A word that reaches the end
// of p waits for the next Write or for Flush. Write does not retain p, does
// not allocate for a word that it has seen before, and never fails.
func (c *Counter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		text := rest[:min(len(rest), windowSize)]
		whole := afterLastSpace(text)
		if whole == 0 {
			c.partial = append(c.partial, text...)
			rest = rest[len(text):]
			continue
		}
		from := 0
		if len(c.partial) > 0 {
			from = firstSpace(text)
			c.partial = append(c.partial, text[:from]...)
			c.Flush()
		}
		c.countWords(text[from:whole])
		rest = rest[whole:]
	}
	return len(p), nil
}

// countWords counts text that fits the window and holds only whole words.
func (c *Counter) countWords(text []byte) {
	short, long := c.window.split(text)
	c.addShort(short)
	for _, start := range long {
		rest := text[start:]
		c.long.Add(rest[:maxShort+firstSpace(rest[maxShort:])], 1)
	}
}

func (c *Counter) addShort(keys []key) {
	// Counts of 32 bits keep the short table small. Before one could overflow,
	// all move to the long table.
	if c.short.total+uint64(len(keys)) > math.MaxUint32 {
		c.short.each(c.long.Add)
		c.short.reset()
	}
	c.short.add(keys)
}

// AddKey counts key as one word, whatever bytes it has. An empty key is ignored.
func (c *Counter) AddKey(key []byte) {
	if len(key) > 0 {
		c.long.Add(key, 1)
	}
}

// Flush ends a block: it counts the word in progress, if there is one.
func (c *Counter) Flush() {
	switch n := len(c.partial); {
	case n > maxShort:
		c.long.Add(c.partial, 1)
	case n > 0:
		c.addShort([]key{keyOf(c.partial)})
	}
	c.partial = c.partial[:0]
}

// Reset empties the Counter and keeps its memory for the next block.
func (c *Counter) Reset() {
	c.short.reset()
	c.long.Reset()
	c.partial = emptied(c.partial)
}

func emptied(buf []byte) []byte {
	if cap(buf) > maxKeptBuffer {
		return nil
	}
	return buf[:0]
}

// Each visits the counts in no order. A word may come more than once, and visit must not retain it.
func (c *Counter) Each(visit func(word []byte, count uint64)) {
	c.short.each(visit)
	c.long.Each(visit)
}

// Digest summarises the words counted so far.
func (c *Counter) Digest() Digest {
	var d Digest
	// Hashing the free slots too, whose count is zero, is cheaper than a branch.
	for _, s := range c.short.slots {
		d = d.with(hashShort(s.head, s.tail), uint64(s.count))
	}
	c.long.Each(func(word []byte, count uint64) { d = d.AddWord(word, count) })
	return d
}
