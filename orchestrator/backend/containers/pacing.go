package containers

import (
	"context"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
)

// A local task is held back for up to holdBackShare of its time, or for longer
// if that leaves it holdBackMargin, but never for over maxHoldBack.
const (
	holdBackShare  = 1.0 / 3
	holdBackMargin = 300 * time.Millisecond
	maxHoldBack    = 500 * time.Millisecond
)

// runPaced returns when the task's emulated core is done with it.
//
// Every real millisecond around a task counts 16 times at scale 1/16. So the
// agent answers as soon as the real work is done, and the rest of the task's
// time passes here, where it hides the call's way through Docker and back.
func (b *backend) runPaced(ctx context.Context, l core.Launch, began time.Time, agent *api.Client) (*api.TaskResult, error) {
	task := &api.Task{
		Id: int64(l.Task), Slot: int64(l.Slot), Path: b.data.path(l.Block), Work: api.NewWork(*l.Spec.Work),
		Speed: float64(l.Bytes()) / (l.Compute * b.slowMotion), Scale: b.data.scale,
		AnswerEarly: true,
		Keep:        l.Keep, KeepCounts: b.data.isWitness(l.Spec), Profile: b.profile,
	}
	if !b.transfers.lookUpMayPause(l.Node) {
		task.Magnified = 1 - b.data.scale
	}
	if l.Source() == l.Node {
		if err := sleepUntil(ctx, began.Add(holdBack(int(l.Task), time.Duration(l.Compute*b.second)))); err != nil {
			return &api.TaskResult{Error: err.Error()}, nil //nolint:nilerr // the task failed, and not its agent
		}
		task.Elapsed = durationpb.New(time.Since(began))
	}
	result, err := agent.Run(ctx, task)
	if err == nil && result.Error == "" {
		if err := sleepUntil(ctx, began.Add(result.Took.AsDuration())); err != nil {
			result.Error = err.Error()
		}
	}
	return result, err
}

// holdBack is how long after its start a local task begins its real work.
//
// A job starts a task on every slot at once, and eleven nodes then share a few
// real cores and one NameNode. A local task's work takes a small part of its
// time and can wait. A task that reads over the WAN cannot: while it waits, its
// link stands idle. So local tasks go later, spread out by the golden ratio,
// whose multiples fill an interval evenly however many there are.
func holdBack(task int, pace time.Duration) time.Duration {
	const leftToOthers = 0.2 // the start of the interval
	_, place := math.Modf(float64(task) * math.Phi)
	longest := min(max(float64(pace)*holdBackShare, float64(pace-holdBackMargin)), float64(maxHoldBack))
	return time.Duration(longest * (leftToOthers + (1-leftToOthers)*place))
}

func sleepUntil(ctx context.Context, end time.Time) error {
	select {
	case <-time.After(time.Until(end)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
