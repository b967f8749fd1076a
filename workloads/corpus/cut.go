package corpus

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
)

// cut returns the offsets that divide a text into blocks, from 0 to size.
// Every offset but the first follows white space, as does the end of the text.
func cut(ctx context.Context, text io.ReaderAt, size int64, blocks int, maxBlock int64) ([]int64, error) {
	c := cutter{ctx: ctx, text: text, size: size, buf: make([]byte, 4096)}
	n := max(min(int64(blocks), size), (size+maxBlock-1)/maxBlock)
	for ; ; n += 1 + n/64 {
		cuts := c.topUp(c.evenly(n), int(n))
		if c.err != nil {
			return nil, fmt.Errorf("cut text into blocks: %w", c.err)
		}
		if largestFirst(cuts)[0].size() <= maxBlock {
			return cuts, nil
		}
	}
}

type cutter struct {
	ctx  context.Context
	text io.ReaderAt
	size int64
	buf  []byte
	err  error // after the first, searches find nothing
}

// A span is the text from start up to, but not including, end.
type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

// evenly cuts up to n blocks, each an equal share of the text that remains.
func (c *cutter) evenly(n int64) []int64 {
	cuts := []int64{0}
	for rest := (span{0, c.size}); n > 1; n-- {
		at, ok := c.cutNear(rest, max(1, rest.size()/n))
		if !ok {
			break
		}
		cuts = append(cuts, at)
		rest.start = at
	}
	return append(cuts, c.size)
}

// topUp halves the largest blocks until there are n, or none can be cut. It
// has work only where long words took the place of several blocks.
func (c *cutter) topUp(cuts []int64, n int) []int64 {
	for before := 0; before < len(cuts); slices.Sort(cuts) {
		before = len(cuts)
		for _, block := range largestFirst(cuts) {
			if len(cuts) > n {
				break
			}
			if at, ok := c.cutNear(block, max(1, block.size()/2)); ok {
				cuts = append(cuts, at)
			}
		}
	}
	return cuts
}

func largestFirst(cuts []int64) []span {
	blocks := make([]span, len(cuts)-1)
	for i := range blocks {
		blocks[i] = span{cuts[i], cuts[i+1]}
	}
	slices.SortStableFunc(blocks, func(a, b span) int { return cmp.Compare(b.size(), a.size()) })
	return blocks
}

// cutNear finds where to cut about want bytes off the front of s, leaving
// neither part empty: at the nearer end of the line there or, if that line is
// longer than want, at the nearest white space.
func (c *cutter) cutNear(s span, want int64) (at int64, ok bool) {
	goal := s.start + want
	line := c.around(goal, span{max(0, s.start-1), min(s.end, goal+want+1)}, "\n")
	if line.size() <= want {
		if at, ok = nearerEnd(line, goal, s); ok {
			return at, true
		}
	}
	return nearerEnd(c.around(goal, s, whiteSpace), goal, s)
}

// nearerEnd picks the end of piece that is nearer to goal and strictly within s.
func nearerEnd(piece span, goal int64, s span) (at int64, ok bool) {
	startOK := piece.start > s.start && piece.start < s.end
	endOK := piece.end < s.end
	if startOK && (!endOK || goal-piece.start <= piece.end-goal) {
		return piece.start, true
	}
	return piece.end, endOK
}

// around returns the line or word that holds the byte before offset at,
// with the separator that ends it. It looks no further than within.
func (c *cutter) around(at int64, within span, separators string) span {
	piece := within
	step := int64(len(c.buf))
	for end := at - 1; end > within.start; end -= step {
		start := max(within.start, end-step)
		if i := bytes.LastIndexAny(c.read(span{start, end}), separators); i >= 0 {
			piece.start = start + int64(i) + 1
			break
		}
	}
	for start := at - 1; start < within.end; start += step {
		if i := bytes.IndexAny(c.read(span{start, min(within.end, start+step)}), separators); i >= 0 {
			piece.end = start + int64(i) + 1
			break
		}
	}
	return piece
}

func (c *cutter) read(s span) []byte {
	if c.err = cmp.Or(c.err, c.ctx.Err()); c.err != nil {
		return nil
	}
	n, err := c.text.ReadAt(c.buf[:s.size()], s.start)
	if int64(n) < s.size() {
		c.err = err
	}
	return c.buf[:n]
}
