package shuffle

import (
	"bufio"
	"container/heap"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"rundata/workloads/wordcount"
)

// sum adds up counts in bounded memory, and gives them back in order. Whenever its
// table is full, it writes that to disk as a sorted batch; the batches are merged in the end.
type sum struct {
	config *Config
	order  order
	table  *wordcount.Table
	sorter *sorter

	file    *os.File // nil until the first batch
	size    int64
	batches []*io.SectionReader
	err     error
}

var tables = sync.Pool{New: func() any { return new(wordcount.NewTable()) }}

func newSum(config *Config, order order) *sum {
	return &sum{config: config, order: order, table: tables.Get().(*wordcount.Table), sorter: sorters.Get().(*sorter)}
}

func (s *sum) close() {
	s.table.Reset()
	tables.Put(s.table)
	sorters.Put(s.sorter)
	if s.file != nil {
		s.file.Close()
	}
}

// add leaves any error for each to report.
func (s *sum) add(key []byte, count uint64) {
	if s.err != nil {
		return
	}
	s.table.Add(key, count)
	if s.table.Size() > s.config.TableBytes {
		s.err = s.spill()
	}
}

// addAll adds a stream of records, which must have exactly the given size.
func (s *sum) addAll(ctx context.Context, source io.Reader, size int64) error {
	records := newRecordReader(stoppable{ctx, source}, int(min(size+1, bufferBytes)))
	for s.err == nil {
		key, count, err := records.next()
		switch {
		case errors.Is(err, io.EOF) && records.offset == size:
			return nil
		case errors.Is(err, io.EOF):
			return errCutShort
		case err != nil:
			return err
		}
		s.add(key, count)
	}
	return s.err
}

// stoppable is a reader that fails once its context has ended.
type stoppable struct {
	ctx    context.Context
	source io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	return s.source.Read(p)
}

func (s *sum) spill() (err error) {
	if s.file == nil {
		if s.file, err = namelessFile(s.config.Folder); err != nil {
			return fmt.Errorf("spill to disk: %w", err)
		}
	}
	if err := s.sorter.sort(s.table.Each, s.order); err != nil {
		return err
	}
	s.table.Reset()
	start := s.size
	err = buffered(s.file, func(out *bufio.Writer) error {
		return s.sorter.each(func(r record) error {
			size, err := writeRecord(out, r)
			s.size += int64(size)
			return err
		})
	})
	if err != nil {
		return fmt.Errorf("spill to disk: %w", err)
	}
	s.batches = append(s.batches, io.NewSectionReader(s.file, start, s.size-start))
	return nil
}

// each visits every key once, in order, with its whole count. It ends the sum's use.
func (s *sum) each(ctx context.Context, visit func(record) error) error {
	if s.err != nil {
		return s.err
	}
	if s.file == nil {
		if err := s.sorter.sort(s.table.Each, s.order); err != nil {
			return err
		}
		return s.sorter.each(visit)
	}
	if err := s.spill(); err != nil {
		return err
	}
	return s.merge(ctx, visit)
}

// merge keeps the batches in a heap, by the record that each has come to.
func (s *sum) merge(ctx context.Context, visit func(record) error) error {
	// The buffers share about a table's memory.
	bufferSize := min(bufferBytes, max(1<<10, s.config.TableBytes/len(s.batches)))
	var open cursors
	for _, batch := range s.batches {
		c := &cursor{records: newRecordReader(stoppable{ctx, batch}, bufferSize)}
		if more, err := c.advance(s.order); err != nil {
			return err
		} else if more {
			heap.Push(&open, c)
		}
	}

	var total record
	for len(open) > 0 {
		total = record{key: append(total.key[:0], open[0].key...), rank: open[0].rank}
		for len(open) > 0 && compareRecords(open[0].record, total) == 0 {
			total.count += open[0].count
			more, err := open[0].advance(s.order)
			switch {
			case err != nil:
				return err
			case more:
				heap.Fix(&open, 0)
			default:
				heap.Pop(&open)
			}
		}
		if err := visit(total); err != nil {
			return err
		}
	}
	return nil
}

// A cursor is at one record of a batch.
type cursor struct {
	record
	records *recordReader
}

func (c *cursor) advance(rank order) (more bool, _ error) {
	key, count, err := c.records.next()
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	c.record = record{key: key, count: count, rank: rank(key)}
	return true, err
}

// cursors is a [heap.Interface].
type cursors []*cursor

func (h cursors) Len() int           { return len(h) }
func (h cursors) Less(i, j int) bool { return compareRecords(h[i].record, h[j].record) < 0 }
func (h cursors) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)        { *h = append(*h, c.(*cursor)) }

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
