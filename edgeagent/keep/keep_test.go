//go:build linux

package keep

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const batchSize = 4096

func newStore(t testing.TB, budget int64, dir string) *Store {
	t.Helper()
	store, err := NewStore(budget, batchSize, dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

// feed gives a block the batch of data that starts at offset, if there is one.
func feed(block *Block, data []byte, offset int) {
	if offset < len(data) {
		batch := block.Next(make([]byte, min(batchSize, len(data)-offset)))
		copy(batch, data[offset:])
		block.Filled(batch)
	}
}

func TestInterleavedBlocksComeBackWholeWithinTheBudget(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for _, budget := range []int64{0, 5 * batchSize, 1 << 20} {
		dir := t.TempDir()
		store := newStore(t, budget, dir)
		for range 20 {
			var data [3][]byte
			var blocks [3]*Block
			for i := range data {
				data[i] = make([]byte, 1+random.IntN(8*batchSize))
				_, _ = source.Read(data[i])
				blocks[i] = store.Begin(int64(len(data[i])))
			}
			for offset := 0; offset < 8*batchSize; offset += batchSize {
				for i, block := range blocks {
					feed(block, data[i], offset)
				}
			}
			var inMemory int64
			for i, block := range blocks {
				reader, err := block.Reader()
				require.NoError(t, err)
				got, err := io.ReadAll(reader)
				require.NoError(t, err)
				require.Equal(t, data[i], got)
				held, spilled := block.Size()
				require.Equal(t, int64(len(got)), held+spilled)
				require.True(t, spilled == 0 || budget < 1<<20, "released memory must be lent again")
				inMemory += held
				block.Release()
			}
			require.LessOrEqual(t, inMemory, budget)
		}
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

func TestABlockThatCannotSpillIsNoBlock(t *testing.T) {
	block := newStore(t, batchSize, filepath.Join(t.TempDir(), "missing")).Begin(3 * batchSize)
	for i := range 3 {
		feed(block, make([]byte, 3*batchSize), i*batchSize)
	}
	_, err := block.Reader()
	assert.ErrorContains(t, err, "could not spill")
}

func TestKeepingABatchAllocatesNothing(t *testing.T) {
	const batches = 200
	block, scratch := newStore(t, batches*batchSize, t.TempDir()).Begin(batches*batchSize), make([]byte, batchSize)
	assert.Zero(t, testing.AllocsPerRun(batches-1, func() { block.Filled(block.Next(scratch)) }))
	held, _ := block.Size()
	assert.Equal(t, int64(batches*batchSize), held)
}
