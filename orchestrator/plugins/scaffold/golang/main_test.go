package main

import (
	"slices"
	"testing"

	"rundata/orchestrator/policy"
)

func TestOffloadsOnceTheEdgeHasAQueue(t *testing.T) {
	// A task takes 12 s on the edge's one slot, or 10 s to send and 4 s to run.
	decision, err := soonest{}.Decide(&policy.State{
		Nodes: []policy.Node{
			{Alive: true, Slowdown: 1, Slots: make([]policy.Slot, 4), Up: policy.Link{Rate: 1e6}},
			{Alive: true, Slowdown: 3, Slots: make([]policy.Slot, 1), Up: policy.Link{Rate: 1e6}},
		},
		Tasks: []policy.Task{{ID: 0, Estimate: 4, Bytes: 10e6, At: 1}, {ID: 1, Estimate: 4, Bytes: 10e6, At: 1}},
	})
	want := []policy.Placement{
		{Task: 0, Node: 1, Slot: policy.AnySlot, Reason: "sooner at the edge"},
		{Task: 1, Node: policy.Datacenter, Slot: policy.AnySlot, Keep: true, Reason: "sooner in the datacenter"},
	}
	if err != nil || !slices.Equal(decision.Placements, want) {
		t.Errorf("got %+v and error %v, want %+v", decision.Placements, err, want)
	}
}

func TestRefusesAnUnknownOption(t *testing.T) {
	if _, err := newSoonest(policy.Setup{Options: map[string]string{"keep_afer": "1"}}); err == nil {
		t.Error("a misspelt option was accepted")
	}
}
