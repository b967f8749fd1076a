// Package ratetrace reads a record of how a link's rate changed. Start with [Load].
//
// A trace has a time and a rate on each line. A number carries its own unit, or
// takes that of its column's header, as in "time (s),rate (Mbit/s)".
package ratetrace

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rundata/topologies"
)

const (
	// MaxSteps is the most lines of data in a trace.
	MaxSteps  = 10_000
	maxBytes  = 2 << 20
	gzipMagic = "\x1f\x8b"
)

// Step is a rate that holds from a time on.
type Step struct {
	At   time.Duration
	Rate topologies.Rate
}

// Load reads a trace, which may be compressed with gzip.
func Load(path string) ([]Step, error) {
	text, err := readText(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("read rate trace %s: %w", path, err)
	}
	return Parse(path, text)
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	r := io.Reader(buffered)
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) == gzipMagic {
		if r, err = gzip.NewReader(r); err != nil {
			return "", err
		}
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if len(data) > maxBytes {
		err = fmt.Errorf("the file is over the limit of %dMiB", maxBytes>>20)
	}
	return string(data), err
}
