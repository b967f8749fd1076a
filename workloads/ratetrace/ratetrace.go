// Package ratetrace reads a record of how a link's rate changed. Start with [Load].
//
// A trace has a time and a rate on each line. A number carries its own unit, or
// takes that of its column's header, as in "time (s),rate (Mbit/s)".
package ratetrace

import (
	"fmt"
	"io"
	"time"

	"rundata/topologies"
	"rundata/topologies/strict"
)

const (
	// MaxSteps is the most lines of data in a trace.
	MaxSteps = 10_000
	maxBytes = 2 << 20
)

// Step is a rate that holds from a time on.
type Step struct {
	At   time.Duration
	Rate topologies.Rate
}

// Load reads a trace, which may be compressed with gzip.
func Load(path string) ([]Step, error) {
	text, err := strict.ReadText(path, maxBytes, io.Discard)
	if err != nil {
		return nil, fmt.Errorf("read rate trace %s: %w", path, err)
	}
	return Parse(path, string(text))
}
