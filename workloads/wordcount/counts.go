package wordcount

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
)

// Counts says how often each word occurs. Make the map before adding to it.
type Counts map[string]int64

// AddPlain counts the words of a whole block. It is the check on Counter, so
// it splits and counts by other means.
func (c Counts) AddPlain(block []byte) {
	// Assigning to c[string(word)] would copy every word; a look-up does not.
	seen := map[string]*int64{}
	for word := range Words(block) {
		count := seen[string(word)]
		if count == nil {
			count = new(int64)
			seen[string(word)] = count
		}
		*count++
	}
	for word, count := range seen {
		c[word] += *count
	}
}

// Words yields the words of a text.
func Words(text []byte) iter.Seq[[]byte] { return bytes.FieldsFuncSeq(text, separatesWords) }

// separatesWords differs from unicode.IsSpace in leaving out all but ASCII.
func separatesWords(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '\v', '\f', '\r':
		return true
	}
	return false
}

// Digest summarises the counts.
func (c Counts) Digest() Digest {
	var d Digest
	for word, count := range c {
		d = d.AddWord([]byte(word), uint64(count))
	}
	return d
}

// WriteTSV writes a line of word, tab and count for each word, unquoted and
// sorted by bytes, as Hadoop does.
func (c Counts) WriteTSV(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, word := range slices.Sorted(maps.Keys(c)) {
		_, _ = fmt.Fprintf(out, "%s\t%d\n", word, c[word]) // Flush reports any error
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("write word counts: %w", err)
	}
	return nil
}
