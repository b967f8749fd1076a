//go:build linux

package edgeagent

import (
	"context"
	"errors"
	"time"

	"rundata/edgeagent/api"
)

var errAborted = errors.New("aborted")

// abortable returns a context that Abort ends, until done is called.
func (a *Agent) abortable(task int) (_ context.Context, done func()) {
	ctx, abort := context.WithCancelCause(context.Background())
	a.aborts.Store(task, abort)
	return ctx, func() {
		a.aborts.Delete(task)
		abort(nil)
	}
}

// Abort ends a task's Run or Validate, if either is under way.
func (a *Agent) Abort(task int, _ *api.Nothing) error {
	if abort, ok := a.aborts.Load(task); ok {
		abort.(context.CancelCauseFunc)(errAborted)
	}
	return nil
}

// sleep costs nothing unless there is time to sleep, as it is called for every batch.
func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
