package shuffle

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"
	"sort"
)

// markSpacing is about how many bytes of an output lie between its marks.
const markSpacing = 2 << 10

// output is a file of records in order by hash. It holds nothing else, so the
// sizes of its partitions add up to its own.
type output struct {
	file *os.File
	size int64
	hash order
	// marks is a sparse index. The first record always has one.
	marks []mark
}

// A mark is a record's hash, and where in the file the record starts.
type mark struct {
	hash   uint32
	offset int64
}

func writeOutput(folder string, hash order, records func(visit func(record) error) error) (*output, error) {
	file, err := namelessFile(folder)
	if err != nil {
		return nil, err
	}
	o := &output{file: file, hash: hash}
	err = buffered(file, func(out *bufio.Writer) error {
		var nextMark int64
		return records(func(r record) error {
			if o.size >= nextMark {
				o.marks = append(o.marks, mark{hash: r.rank, offset: o.size})
				nextMark = o.size + markSpacing
			}
			size, err := writeRecord(out, r)
			o.size += int64(size)
			return err
		})
	})
	if err != nil {
		file.Close()
		return nil, err
	}
	return o, nil
}

// section is the records whose hash, as a fraction of its range, is at least from and below to.
func (o *output) section(from, to float64) (*io.SectionReader, error) {
	start, err := o.offsetOf(from)
	if err != nil {
		return nil, err
	}
	end, err := o.offsetOf(to)
	return io.NewSectionReader(o.file, start, end-start), err
}

// offsetOf finds the first record whose hash is at least a fraction of its range, or the file's end.
func (o *output) offsetOf(fraction float64) (int64, error) {
	least := uint64(math.Ceil(fraction * (1 << 32)))
	if least > math.MaxUint32 {
		return o.size, nil
	}
	above := sort.Search(len(o.marks), func(i int) bool { return uint64(o.marks[i].hash) >= least })
	if above == 0 {
		return 0, nil
	}
	// The record comes after the last mark that is too low, and no later than the next.
	start := o.marks[above-1].offset
	records := newRecordReader(io.NewSectionReader(o.file, start, o.size-start), markSpacing+markSpacing/8)
	for {
		offset := start + records.offset
		key, _, err := records.next()
		switch {
		case errors.Is(err, io.EOF):
			return o.size, nil
		case err != nil:
			return 0, err
		case uint64(o.hash(key)) >= least:
			return offset, nil
		}
	}
}
