//go:build linux

// Package keep holds the bytes that a task has fetched until they are validated.
//
// A batch is read from the network straight into its place here, so keeping it
// costs no copy and no allocation. Memory has a budget; past it, batches spill
// to disk, as the paper's Remark 2 suggests. Start with [Block.Next].
package keep

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Store lends the memory for kept blocks, a batch at a time.
type Store struct {
	batchSize int
	spillDir  string
	// memory is outside Go's heap, where the collector would let it double.
	memory []byte

	mu    sync.Mutex
	fresh int   // where the memory that has never been touched begins
	free  []int // offsets; the last was freed last, so it is the likeliest to be in cache
}

// NewStore reserves address space for budget bytes. The kernel supplies memory as it is used.
func NewStore(budget int64, batchSize int, spillDir string) (*Store, error) {
	s := &Store{batchSize: batchSize, spillDir: spillDir}
	size := int(budget) / batchSize * batchSize
	if size == 0 {
		return s, nil
	}
	var err error
	if s.memory, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE); err != nil {
		return nil, fmt.Errorf("reserve memory for kept blocks: %w", err)
	}
	_ = unix.Madvise(s.memory, unix.MADV_HUGEPAGE) // one fault for 2 MiB, where the kernel allows it
	return s, nil
}

// Close returns the memory. No block may be used afterwards.
func (s *Store) Close() error {
	if s.memory == nil {
		return nil
	}
	return unix.Munmap(s.memory)
}

// take returns the offset of a batch's memory, or false if the budget is spent.
func (s *Store) take() (offset int, ok bool) {
	s.mu.Lock()
	if last := len(s.free) - 1; last >= 0 {
		offset, s.free = s.free[last], s.free[:last]
		s.mu.Unlock()
		return offset, true
	}
	offset, ok = s.fresh, s.fresh < len(s.memory)
	if ok {
		s.fresh += s.batchSize
	}
	s.mu.Unlock()
	// Faulting the pages in here charges them to keeping. Left to the read,
	// they would pass for waiting on the network.
	for page := 0; ok && page < s.batchSize; page += os.Getpagesize() {
		s.memory[offset+page] = 0
	}
	return offset, ok
}

// Block is one task's bytes: the first batches in memory, and the rest on disk.
type Block struct {
	store         *Store
	batches       []int // offsets into the store's memory
	held, spilled int64
	spilling      bool
	spill         *os.File
	err           error
}

// Begin starts a block of the given size.
func (s *Store) Begin(size int64) *Block {
	return &Block{store: s, batches: make([]int, 0, size/int64(s.batchSize)+1)}
}

// Next returns where to read the next batch: memory of the same length as
// scratch or, past the budget, scratch itself. Only the last batch may be short.
func (b *Block) Next(scratch []byte) []byte {
	if b.spilling {
		return scratch
	}
	offset, ok := b.store.take()
	if !ok {
		b.spilling = true
		return scratch
	}
	b.batches = append(b.batches, offset)
	b.held += int64(len(scratch))
	return b.store.memory[offset : offset+len(scratch)]
}

// Filled takes the batch that Next returned, now read. If the disk cannot take
// it the task goes on, and Reader reports why there is no block.
func (b *Block) Filled(batch []byte) {
	if !b.spilling || b.err != nil {
		return
	}
	if b.spill == nil {
		// The file has no name, so it goes with the process however that ends.
		if b.spill, b.err = os.CreateTemp(b.store.spillDir, ""); b.err != nil {
			return
		}
		_ = os.Remove(b.spill.Name())
	}
	if _, b.err = b.spill.Write(batch); b.err != nil {
		b.Release() // others may need the room
	}
	b.spilled += int64(len(batch))
}

// Size returns the bytes in memory and on disk.
func (b *Block) Size() (held, spilled int64) { return b.held, b.spilled }

// Reader returns the whole block.
func (b *Block) Reader() (io.Reader, error) {
	if b.err != nil {
		return nil, fmt.Errorf("the memory budget for kept blocks is spent, and the rest could not spill to disk: %w", b.err)
	}
	var parts []io.Reader
	for i, offset := range b.batches {
		length := min(b.store.batchSize, int(b.held)-i*b.store.batchSize)
		parts = append(parts, bytes.NewReader(b.store.memory[offset:offset+length]))
	}
	if b.spill != nil {
		parts = append(parts, io.NewSectionReader(b.spill, 0, b.spilled))
	}
	return io.MultiReader(parts...), nil
}

// Release gives the memory and the disk back.
func (b *Block) Release() {
	b.store.mu.Lock()
	b.store.free = append(b.store.free, b.batches...)
	b.store.mu.Unlock()
	b.batches = nil
	if b.spill != nil {
		b.spill.Close()
		b.spill = nil
	}
}
