package corpus

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// limits are sizes in bytes. Tests use small ones.
type limits struct {
	text  int64 // all files together, after decompression
	block int64
	word  int64 // at most half a block, so that a cut can always be found
}

var statedLimits = limits{text: 32 << 30, block: 128 << 20, word: 64 << 20}

// Files is a corpus made from a user's files. It reads from a copy of their
// text, so changing them after Open changes nothing.
type Files struct {
	spool *os.File
	cuts  []int64 // block i is the spool from cuts[i] to cuts[i+1]
}

// Open reads files and folders and cuts their text, at line ends, into that
// many near-equal blocks. It makes more if a block would pass 128 MiB, and
// fewer only if the text has too few places to cut. The copy that it keeps is
// a nameless file in the temporary folder, which Close or the end of the
// process frees. docs/wordcount.md gives the rules and limits.
func Open(ctx context.Context, paths []string, blocks int) (*Files, error) {
	f, err := open(ctx, paths, blocks, statedLimits)
	if err != nil {
		return nil, fmt.Errorf("open corpus: %w", err)
	}
	return f, nil
}

func open(ctx context.Context, paths []string, blocks int, most limits) (*Files, error) {
	if blocks < 1 {
		return nil, fmt.Errorf("%d blocks asked for, want at least 1", blocks)
	}
	if len(paths) == 0 {
		return nil, errors.New("no file or folder named")
	}
	files, err := list(ctx, paths, most.text)
	if err != nil {
		return nil, err
	}
	s, err := newSpool(ctx, most)
	if err != nil {
		return nil, err
	}
	f := &Files{spool: s.file}
	if err = s.addAll(files); err == nil && !s.hasWords {
		err = fmt.Errorf("no text in %q (hidden files in folders are skipped)", paths)
	}
	if err == nil {
		f.cuts, err = cut(ctx, s.file, s.size, blocks, most.block)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Blocks returns the number of blocks.
func (f *Files) Blocks() int { return len(f.cuts) - 1 }

// Size returns the length of block i in bytes.
func (f *Files) Size(i int) int64 { return f.cuts[i+1] - f.cuts[i] }

// Read returns block i. It is safe for concurrent use.
func (f *Files) Read(i int) ([]byte, error) {
	if err := checkIndex(f, i); err != nil {
		return nil, err
	}
	block := make([]byte, f.Size(i))
	if _, err := f.spool.ReadAt(block, f.cuts[i]); err != nil {
		return nil, fmt.Errorf("read block %d: %w", i, err)
	}
	return block, nil
}

// Close frees the copy of the text.
func (f *Files) Close() error { return f.spool.Close() }
