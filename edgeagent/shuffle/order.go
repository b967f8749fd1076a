package shuffle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"rundata/workloads/wordcount"
)

// group is a key up to its first tab, which Hadoop Streaming would call the key.
// Keys of one group go to one reducer, and reach its command side by side.
func group(key []byte) []byte {
	before, _, _ := bytes.Cut(key, []byte{'\t'})
	return before
}

// An order gives each key a rank. Keys sort by rank, and then by [compareKeys].
type order func(key []byte) uint32

// byHash is the order of outputs. It is the same on every node.
func byHash(seed uint64) order {
	// Each odd factor brings other bits of the hash to the top, and 1 leaves it as it is.
	const goldenRatio = 0x9e3779b97f4a7c15
	factor := 1 + 2*seed*goldenRatio
	return func(key []byte) uint32 { return uint32(xxhash.Sum64(group(key)) * factor >> 32) }
}

// byText is the order of a command's input: that of compareKeys alone.
func byText(key []byte) uint32 {
	var start [4]byte
	copy(start[:], group(key))
	return binary.BigEndian.Uint32(start[:])
}

// compareKeys is bytewise, but for the few bytes below a tab, which would otherwise split a group.
func compareKeys(a, b []byte) int {
	if byGroup := bytes.Compare(group(a), group(b)); byGroup != 0 {
		return byGroup
	}
	return bytes.Compare(a, b)
}

// A record is a key with its count and rank. The key is only lent to whoever is given it.
type record struct {
	key   []byte
	count uint64
	rank  uint32
}

func compareRecords(a, b record) int {
	if a.rank != b.rank {
		return cmp.Compare(a.rank, b.rank)
	}
	return compareKeys(a.key, b.key)
}

// sorter puts counts in order, in memory that it uses again.
type sorter struct {
	encoded        []byte
	entries, spare []entry
}

// An entry is a record's rank, and where the record starts in sorter.encoded.
type entry struct{ rank, start uint32 }

var sorters = sync.Pool{New: func() any { return new(sorter) }}

// sort takes a copy of what counts visits.
func (s *sorter) sort(counts func(visit func(key []byte, count uint64)), rank order) error {
	s.encoded, s.entries = s.encoded[:0], s.entries[:0]
	counts(func(key []byte, count uint64) {
		s.entries = append(s.entries, entry{rank: rank(key), start: uint32(len(s.encoded))})
		s.encoded = wordcount.AppendRecord(s.encoded, key, count)
	})
	if uint64(len(s.encoded)) > math.MaxUint32 {
		return errors.New("its keys take over 4 GiB")
	}
	s.sortByRank()
	s.breakTies()
	return nil
}

// sortByRank is a radix sort: it deals the entries out by one digit of their rank after
// another, lowest first, and each pass keeps the order of the last among equal digits.
func (s *sorter) sortByRank() {
	const digitBits, digits = 11, 1 << 11
	s.spare = slices.Grow(s.spare[:0], len(s.entries))[:len(s.entries)]
	for shift := 0; shift < 32; shift += digitBits {
		var next [digits]uint32 // how many have each digit, and then where the next of them goes
		for _, e := range s.entries {
			next[e.rank>>shift%digits]++
		}
		var before uint32
		for digit, count := range &next {
			next[digit] = before
			before += count
		}
		for _, e := range s.entries {
			digit := e.rank >> shift % digits
			s.spare[next[digit]] = e
			next[digit]++
		}
		s.entries, s.spare = s.spare, s.entries
	}
}

func (s *sorter) breakTies() {
	compare := func(a, b entry) int { return compareKeys(s.record(a).key, s.record(b).key) }
	for rest := s.entries; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && rest[tied].rank == rest[0].rank {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(rest[:tied], compare)
		}
		rest = rest[tied:]
	}
}

func (s *sorter) record(e entry) record {
	key, count, _ := wordcount.ReadRecord(s.encoded[e.start:])
	return record{key: key, count: count, rank: e.rank}
}

// each visits the records in order, until the first error.
func (s *sorter) each(visit func(record) error) error {
	for _, e := range s.entries {
		if err := visit(s.record(e)); err != nil {
			return err
		}
	}
	return nil
}
