package wordcount

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// Encoded counts are this version byte, any number of records, and a zero
// byte. Records come in any order, and those of one word add up.
const encodingVersion = 2

// A record is a head, the word and perhaps its count, both numbers as unsigned varints.
// The head is the word's length above two bits. Those hold a count of 1 to 3, which most
// words have, and are zero if the count follows the word.
const (
	countBits     = 2
	maxSmallCount = 1<<countBits - 1
)

var errDamaged = errors.New("data is cut short or damaged")

// AppendRecord appends a word and its count. The word is not empty, and the count not zero.
func AppendRecord(dst, word []byte, count uint64) []byte {
	head := uint64(len(word)) << countBits
	if count <= maxSmallCount {
		return append(binary.AppendUvarint(dst, head|count), word...)
	}
	dst = append(binary.AppendUvarint(dst, head), word...)
	return binary.AppendUvarint(dst, count)
}

// ReadRecord decodes the record that data starts with. Its size is 0 if there is no whole one.
func ReadRecord(data []byte) (word []byte, count uint64, size int) {
	head, start := binary.Uvarint(data)
	length := head >> countBits
	if length == 0 || length > uint64(len(data)-start) {
		return nil, 0, 0
	}
	end := start + int(length)
	if count = head & maxSmallCount; count > 0 {
		return data[start:end], count, end
	}
	count, countSize := binary.Uvarint(data[end:])
	if count == 0 || count > math.MaxInt64 {
		return nil, 0, 0
	}
	return data[start:end], count, end + countSize
}

// AppendCounts appends the counts to dst, encoded for Counts.AddEncoded.
func (c *Counter) AppendCounts(dst []byte) []byte {
	dst = append(dst, encodingVersion)
	c.Each(func(word []byte, count uint64) { dst = AppendRecord(dst, word, count) })
	return append(dst, 0)
}

// Encoder writes counts one at a time, encoded for Counts.AddEncoded.
type Encoder struct{ out *bufio.Writer }

// NewEncoder starts writing counts to w.
func NewEncoder(w io.Writer) Encoder {
	out := bufio.NewWriter(w)
	_ = out.WriteByte(encodingVersion) // Close reports any error
	return Encoder{out}
}

// Add writes a word and its count.
func (e Encoder) Add(word []byte, count uint64) {
	_, _ = e.out.Write(AppendRecord(e.out.AvailableBuffer(), word, count))
}

// Close ends the counts, and returns the first error that writing them met.
func (e Encoder) Close() error {
	_ = e.out.WriteByte(0)
	return e.out.Flush()
}

// AddEncoded adds any number of encoded counts, joined end to end. On an error it adds nothing.
func (c Counts) AddEncoded(data []byte) error {
	if err := decode(data, func([]byte, int64) {}); err != nil {
		return fmt.Errorf("decode word counts: %w", err)
	}
	return decode(data, func(word []byte, count int64) { c[string(word)] += count })
}

func decode(data []byte, visit func(word []byte, count int64)) (err error) {
	for len(data) > 0 {
		if data[0] != encodingVersion {
			return fmt.Errorf("format is version %d, want %d", data[0], encodingVersion)
		}
		if data, err = decodeRecords(data[1:], visit); err != nil {
			return err
		}
	}
	return nil
}

// decodeRecords reads up to the closing zero and returns what follows it.
func decodeRecords(data []byte, visit func(word []byte, count int64)) ([]byte, error) {
	for len(data) == 0 || data[0] != 0 {
		word, count, size := ReadRecord(data)
		if size == 0 {
			return nil, errDamaged
		}
		visit(word, int64(count))
		data = data[size:]
	}
	return data[1:], nil
}
