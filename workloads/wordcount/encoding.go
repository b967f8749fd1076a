package wordcount

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Encoded counts are this version byte, any number of records, and a zero
// byte. A record is a word's length, the word and its count, both numbers as
// unsigned varints. Records come in any order, and those of one word add up.
const encodingVersion = 1

var errDamaged = errors.New("data is cut short or damaged")

// AppendCounts appends the counts to dst, encoded for Counts.AddEncoded.
func (c *Counter) AppendCounts(dst []byte) []byte {
	dst = append(dst, encodingVersion)
	record := func(word []byte, count uint64) {
		dst = binary.AppendUvarint(dst, uint64(len(word)))
		dst = append(dst, word...)
		dst = binary.AppendUvarint(dst, count)
	}
	c.short.each(record)
	c.long.each(record)
	return append(dst, 0)
}

// AddEncoded adds what any number of calls to Counter.AppendCounts appended.
// On an error it adds nothing.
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
	for {
		length, n := binary.Uvarint(data)
		if n <= 0 || length > uint64(len(data)-n) {
			return nil, errDamaged
		}
		word, rest := data[n:][:length], data[n:][length:]
		if length == 0 {
			return rest, nil
		}
		count, n := binary.Uvarint(rest)
		if n <= 0 || count == 0 || count > math.MaxInt64 {
			return nil, errDamaged
		}
		visit(word, int64(count))
		data = rest[n:]
	}
}
