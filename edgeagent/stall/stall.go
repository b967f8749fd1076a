// Package stall times the silences of a transfer. A busy link delivers a packet
// every so often, so a long silence shows that the host held one of its ends up.
package stall

import (
	"io"
	"time"
)

// Watch keeps the longest silence of one connection, which one goroutine reads.
type Watch struct {
	dialled time.Time // zero once the first read has ended
	longest time.Duration
}

// Start is called just before dialling: the first silence lasts from then to the first byte.
func Start() *Watch { return &Watch{dialled: time.Now()} }

// Read reads from conn. The time between reads is not silence, as the reader may be resting.
func (w *Watch) Read(conn io.Reader, p []byte) (int, error) {
	since := time.Now()
	if !w.dialled.IsZero() {
		since, w.dialled = w.dialled, time.Time{}
	}
	n, err := conn.Read(p)
	w.longest = max(w.longest, time.Since(since))
	return n, err
}

// Longest is the longest that a read has waited. It is 0 for a nil Watch.
func (w *Watch) Longest() time.Duration {
	if w == nil {
		return 0
	}
	return w.longest
}
