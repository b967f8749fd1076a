// Package wordcount counts words twice over: quickly, with Counter, for the
// tasks of a job, and plainly, with Counts, to verify them. A Digest compares
// the two without moving the counts.
//
// A word is a run of bytes between ASCII white space (space, \t, \n, \v, \f
// and \r). Case is kept, and the bytes need not be UTF-8.
//
// Start reading at Counter.Write.
package wordcount

// maxKeptBuffer bounds each byte buffer that survives Reset, so that one
// enormous word does not stay in the memory of every slot that met it.
const maxKeptBuffer = 16 << 20

// Counter counts the words of a stream. It is not safe for concurrent use.
type Counter struct {
	short   shortTable
	long    longTable
	partial []byte // the word that the last batch ended in
	window  window
}

// New returns an empty Counter.
func New() *Counter {
	return &Counter{short: newShortTable(), long: newLongTable()}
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
	w := &c.window
	words := w.split(text)
	for _, i := range w.missed[:c.short.countAtHome(w, words)] {
		start, end := w.word(int(i))
		if end-start > maxShort {
			c.long.add(w.text[start:end], 1)
		} else {
			c.addShort(w.key(start, end))
		}
	}
}

func (c *Counter) addShort(k key) {
	s := c.short.slotFor(k)
	if s.count++; s.count == carryAt {
		// A 32-bit count keeps the table small; the long table takes the excess.
		var buf keyBuffer
		c.long.add(k.word(&buf), carryAt-1)
		s.count = 1
	}
}

// Flush ends a block: it counts the word in progress, if there is one.
func (c *Counter) Flush() {
	switch n := len(c.partial); {
	case n > maxShort:
		c.long.add(c.partial, 1)
	case n > 0:
		var buf keyBuffer
		copy(buf[:], c.partial)
		c.addShort(makeKey(&buf, n))
	}
	c.partial = c.partial[:0]
}

// Reset empties the Counter and keeps its tables for the next block.
func (c *Counter) Reset() {
	c.short.reset()
	c.long.reset()
	c.partial = emptied(c.partial)
}

func emptied(buf []byte) []byte {
	if cap(buf) > maxKeptBuffer {
		return nil
	}
	return buf[:0]
}

// Digest summarises the words counted so far.
func (c *Counter) Digest() Digest {
	var d Digest
	c.each(d.count)
	return d
}

// each visits every count. A word may come twice, with a part of its count
// each time, and its bytes are valid only during the call.
func (c *Counter) each(visit func(word []byte, count uint64)) {
	c.short.each(visit)
	c.long.each(visit)
}
