// A scheduling policy for rundata. This file is yours to change.
package main

import (
	"fmt"
	"strconv"

	"rundata/orchestrator/policy"
)

func main() { policy.Serve(newSoonest) }

// soonest runs each task at its edge or in the datacenter, whichever ends sooner.
type soonest struct{ keepAfter int }

func newSoonest(setup policy.Setup) (_ policy.Policy, err error) {
	var s soonest
	for key, value := range setup.Options {
		if key != "keep_after" {
			return nil, fmt.Errorf("unknown option %q: it takes keep_after", key)
		}
		if s.keepAfter, err = strconv.Atoi(value); err != nil {
			return nil, fmt.Errorf("read keep_after: %w", err)
		}
	}
	return s, nil
}

func (s soonest) Decide(state *policy.State) (policy.Decision, error) {
	var decision policy.Decision
	// What this decision has added so far to each edge's slots and link.
	work, sent := map[int]float64{}, map[int]float64{}
	for _, task := range state.Tasks {
		edge := state.Nodes[task.At]
		run, send := edge.Slowdown*task.Estimate, float64(task.Bytes)/edge.Up.Rate
		local := (edge.WaitingWork+work[task.At])/float64(len(edge.Slots)) + run
		remote := edge.Up.Backlog(state.Now) + sent[task.At] + send + task.Estimate

		place := policy.Placement{Task: task.ID, Node: policy.Datacenter, Slot: policy.AnySlot}
		switch {
		case task.At == policy.Datacenter || task.Moving:
			place.Reason = "the block is there or on its way"
		case remote < local:
			place.Reason, place.Keep = "sooner in the datacenter", task.Accesses >= s.keepAfter
			sent[task.At] += send
		default:
			place.Node, place.Reason = task.At, "sooner at the edge"
			work[task.At] += run
		}
		decision.Placements = append(decision.Placements, place)
	}
	return decision, nil
}
