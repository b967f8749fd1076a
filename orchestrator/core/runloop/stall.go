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

// minPoll is the least mean time between that many calls while tasks run. A
// policy may poll through a long task, but one that polls faster holds up the clock.
const minPoll = 1e-3

var (
	// ErrStalled is wrapped by the error of a policy that will never place its tasks.
	ErrStalled = errors.New("the cluster is idle")
	// ErrPolling is wrapped by the error of a policy that asks to be woken too often.
	ErrPolling = errors.New("asked to be woken too often")
)

// deadline is when the loop must go on even if the back end has nothing to
// report. Its error is about a policy that would keep the run from ending.
func (l *loop) deadline() (float64, error) {
	planned := min(l.nextArrival(), l.nextChange(), l.core.GiveUpAt())
	if !l.core.Stalled() {
		return min(planned, l.core.WakeAt()), l.checkPolling()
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
	case l.idleCalls > maxStallCalls:
		why = fmt.Sprintf("%d calls placed nothing", maxStallCalls)
	default:
		return deadline, nil
	}
	return 0, l.Policy.Blame(fmt.Errorf("left %d tasks waiting for ever: %w, and %s", l.core.Unplaced(), ErrStalled, why))
}

func (l *loop) checkPolling() error {
	if l.idleCalls <= maxStallCalls {
		return nil
	}
	elapsed := l.Backend.Now() - l.lastEvent
	// One call follows the event at once, and a last bit may be lost at each of the others.
	if elapsed >= 0.99*minPoll*maxStallCalls {
		return nil
	}
	return l.Policy.Blame(fmt.Errorf("%w: %d calls in %.3g s placed nothing; ask for a WakeAt at least 1 ms ahead",
		ErrPolling, maxStallCalls, elapsed))
}
