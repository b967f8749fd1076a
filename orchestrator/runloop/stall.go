package runloop

import (
	"errors"
	"fmt"
	"math"
)

// A policy that keeps asking to be woken, and places nothing on an idle
// cluster, is given up on after this many seconds or calls.
const (
	maxStall      = 600
	maxStallCalls = 100_000
)

// ErrStalled is wrapped by the error of a policy that will never place its tasks.
var ErrStalled = errors.New("the cluster is idle")

// deadline is when the loop must go on even if the back end has nothing to
// report. Its error is about a policy that will never place its tasks.
func (l *loop) deadline() (float64, error) {
	planned := min(l.nextArrival(), l.nextChange(), l.core.GiveUpAt())
	if !l.core.Stalled() {
		return min(planned, l.core.WakeAt()), nil
	}
	// The policy may be waiting for an edge that is about to come back.
	if limit := l.lastEvent + maxStall; l.core.Degraded() && l.Backend.Now() < limit {
		planned = min(planned, limit)
	}
	deadline := min(planned, l.core.WakeAt())
	var why string
	switch {
	case math.IsInf(deadline, 1):
		why = "it did not ask to be woken"
	case deadline < planned && deadline-l.lastEvent > maxStall:
		why = fmt.Sprintf("would be for over %d s", maxStall)
	case l.callsSinceEvent > maxStallCalls:
		why = fmt.Sprintf("%d calls placed nothing", maxStallCalls)
	default:
		return deadline, nil
	}
	return 0, l.Policy.Blame(fmt.Errorf("left %d tasks waiting for ever: %w, and %s", l.core.Unplaced(), ErrStalled, why))
}
