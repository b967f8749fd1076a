package runloop

import (
	"context"

	"rundata/orchestrator/policy"
)

// Direct calls a policy in this process, so that a test can afford a thousand runs.
// It gives no last call.
func Direct(decide func(*policy.State) (policy.Decision, error)) Policy {
	return &direct{decide: decide}
}

type direct struct {
	decide func(*policy.State) (policy.Decision, error)
	state  policy.State
}

func (d *direct) Decide(_ context.Context, update policy.Update) (policy.Decision, error) {
	if update.Last {
		return policy.Decision{}, nil
	}
	d.state.Apply(update)
	decision, err := d.decide(&d.state)
	d.state.Remove(decision.Placements)
	return decision, err
}

func (*direct) Fault(err error) error { return err }
