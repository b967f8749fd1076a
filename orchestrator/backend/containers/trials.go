package containers

import (
	"context"
	"errors"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/plugins"
	"rundata/orchestrator/results"
)

var _ experiment.Backend = (*Runner)(nil)

// Prepare has the trial run alone: there is one cluster, and other work would disturb its times.
func (r *Runner) Prepare(trial experiment.Trial) experiment.Prepared {
	run := func(ctx context.Context, watch func(core.Event)) (results.Record, error) {
		record, err := r.Run(ctx, trial, watch)
		if ctx.Err() != nil {
			return results.Record{}, experiment.ErrInterrupted
		}
		return record, err
	}
	return experiment.Prepared{Size: experiment.Alone, Run: run}
}

// Survives is true of a policy's fault and of a block out of its reach. Any other may be the cluster's.
func (r *Runner) Survives(err error) bool {
	_, policyFault := errors.AsType[*plugins.Error](err)
	return policyFault || errors.Is(err, core.ErrUnreachable)
}
