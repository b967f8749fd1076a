package runloop

import (
	"context"

	"rundata/orchestrator/policy"
)

// Keeping returns the policy NAME+ for the policy NAME: it places tasks alike,
// and every block that it sends to the datacenter stays there.
func Keeping(p Policy) Policy { return keeping{p} }

type keeping struct{ Policy }

func (k keeping) Decide(ctx context.Context, update policy.Update) (policy.Decision, error) {
	decision, err := k.Policy.Decide(ctx, update)
	for i, p := range decision.Placements {
		if p.Node == policy.Datacenter {
			decision.Placements[i].Keep = true
		}
	}
	return decision, err
}
