package containers

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/orchestrator/results"
	"rundata/topologies"
)

// Launch runs a task, and validates its block if it kept that. Either is
// aborted if the task's node or its source goes down.
func (b *backend) Launch(l core.Launch) error {
	here, source := b.nodes[l.Node].life, b.nodes[l.Source()].life
	began := time.Now()
	b.transfers.begin(l)
	b.calls.Go(func() {
		ctx, abort := context.WithCancelCause(here.ctx)
		defer abort(nil)
		defer context.AfterFunc(source.ctx, func() { abort(context.Cause(source.ctx)) })()
		if b.run(ctx, l, began, here, source) && l.Keep {
			b.validate(ctx, l, here)
		}
	})
	return nil
}

func (b *backend) run(ctx context.Context, l core.Launch, began time.Time, here, source life) (succeeded bool) {
	result, err := b.runPaced(ctx, l, began, here.agent)
	took := time.Since(began)
	event := core.Event{
		Kind: core.TaskEnded, At: b.Now(), Task: l.Task, Source: l.Source(),
		WANBytes: int64(math.Round(float64(result.GetRemoteBytes()) / b.data.scale)),
	}
	if err == nil && result.Error == "" {
		isSource := func(n topologies.Node) bool { return n.Name == result.Source }
		event.Source = core.NodeID(slices.IndexFunc(b.cluster.Topology().Nodes, isSource))
		event.Compute = b.fullScale(result.Took.AsDuration() - result.Waited.AsDuration())
		b.send(func() ([]core.Event, error) {
			// A DataNode that waits for a core looks, to its reader, like a slow link.
			stalled := max(0, result.Response.AsDuration()-b.transfers.end(l))
			due := result.Due.AsDuration() - time.Duration(float64(stalled)*(1-b.data.scale))
			b.tally(l, result, due, took)
			b.lags.addTask(taskLag{
				Launch: l, start: event.At - b.fullScale(took), end: event.At,
				overrun: b.fullScale(took - due), unheard: b.Now() - event.At,
			})
			return []core.Event{event}, nil
		})
		return true
	}

	// The core must hear of a dead node before the failures that it caused.
	if err != nil {
		event.Error = err.Error()
		b.complain(int(l.Node), here, err)
	} else if event.Error = result.Error; ctx.Err() == nil {
		b.complain(int(l.Source()), source, examine(source))
		b.complain(int(l.Node), here, examine(here))
	}
	if ctx.Err() != nil {
		event.Error = context.Cause(ctx).Error()
	}
	b.send(func() ([]core.Event, error) {
		b.transfers.end(l)
		event.At = b.Now()
		return []core.Event{event}, nil
	})
	return false
}

// examine finds out whether a node is why a task failed.
func examine(node life) error {
	status, err := node.agent.Status(node.ctx)
	if node.over() {
		return nil
	} else if err == nil && !status.DataNode {
		return fmt.Errorf("%s: %w: its DataNode has stopped", node.name, api.ErrLost)
	}
	return err
}

func (b *backend) tally(l core.Launch, result *api.TaskResult, due, took time.Duration) {
	b.digests[l.Stage] = b.digests[l.Stage].Add(result.Digest())
	b.due, b.took = b.due+due, b.took+took
	b.batches = append(b.batches, results.Batches(int(l.Task), l.Keep, result.Profile)...)
}

func (b *backend) validate(ctx context.Context, l core.Launch, master life) {
	began := time.Now()
	validation, err := master.agent.Validate(ctx, int64(l.Task))
	took := time.Since(began)
	event := core.Event{Kind: core.MoveEnded, At: b.Now(), Task: l.Task, Error: validation.GetError()}
	if err == nil && event.Error != "" {
		// A rename can take effect though its answer never comes.
		var holders []string
		if holders, err = master.agent.Locate(b.ctx, []string{b.data.path(l.Block)}); err == nil && holders[0] == master.name {
			event.Error = ""
		}
	}
	aborted := context.Cause(ctx)
	b.send(func() ([]core.Event, error) {
		b.lags.addMove(l.Block, event.At, b.fullScale(took)-took.Seconds())
		if event.Error != "" && aborted != nil {
			event.Error = aborted.Error()
		} else if event.Error != "" {
			b.failedMoves++
		}
		return []core.Event{event}, err
	})
}
