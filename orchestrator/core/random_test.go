package core

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
)

// randomRun plays overlapping jobs under a policy that places at random, with
// events in random order and some failures, and checks every launch.
type randomRun struct {
	*bench
	random  *rand.Rand
	pending []Event
	slots   map[[2]int]int // node and slot, to the task that has it
	holders []int
	carried map[int]bool // blocks with a kept copy in flight
}

func (r *randomRun) decide() {
	var placements []policy.Placement
	for _, task := range r.state.Tasks {
		require.Equal(r.t, r.holders[task.Block], task.At, "the policy's view is stale")
		if len(r.pending) > 0 && r.random.IntN(3) == 0 {
			continue
		}
		node := []int{datacenter, datacenter, task.At, east, west}[r.random.IntN(5)]
		placements = append(placements, policy.Placement{
			Task: task.ID, Node: node, Slot: r.random.IntN(r.nodes[node].Cores+1) - 1, Keep: node == datacenter && r.random.IntN(3) == 0,
		})
	}
	require.NoError(r.t, r.Accept(r.now, policy.Decision{Placements: placements}))
	r.state.Remove(placements)
}

func (r *randomRun) dispatch() {
	for _, l := range r.Dispatch(r.now) {
		block := l.Block.Index
		require.NotContains(r.t, r.slots, [2]int{l.Node, l.Slot})
		require.Equal(r.t, r.holders[block], l.Source)
		require.False(r.t, l.Node == datacenter && r.carried[block], "a block crosses twice")
		require.False(r.t, l.Keep && l.Source == datacenter)
		r.slots[[2]int{l.Node, l.Slot}] = l.Task
		r.carried[block] = r.carried[block] || l.Keep
		end := Event{Kind: TaskEnded, Task: l.Task, Source: l.Source, Compute: 1}
		if r.tasks[l.Task].Failures == 0 && r.random.IntN(8) == 0 {
			end.Error = "lost"
		}
		r.pending = append(r.pending, end)
	}
}

func (r *randomRun) happen() {
	i := r.random.IntN(len(r.pending))
	e := r.pending[i]
	r.pending = slices.Delete(r.pending, i, i+1)
	if e.Kind == JobArrived {
		e.Job = len(r.arrived)
	} else {
		t := r.tasks[e.Task]
		if e.Kind == TaskEnded {
			delete(r.slots, [2]int{t.Node, t.Slot})
		}
		switch {
		case t.Keep && e.Kind == TaskEnded && e.Error == "":
			r.pending = append(r.pending, Event{Kind: MoveEnded, Task: e.Task, Error: []string{"", "", "full"}[r.random.IntN(3)]})
		case t.Keep:
			r.carried[t.Block.Index] = false
			if e.Error == "" {
				r.holders[t.Block.Index] = datacenter
			}
		}
	}
	r.now++
	r.observe(e)
}

func TestRandomRunsEndWithEverythingAccountedFor(t *testing.T) {
	const jobs = 5
	for seed := range uint64(500) {
		homes := []int{east, west, east, west}
		r := randomRun{
			bench: newBench(t, 3, jobs, homes...), random: rand.New(rand.NewPCG(seed, 0)), holders: homes,
			pending: slices.Repeat([]Event{{Kind: JobArrived}}, jobs), slots: map[[2]int]int{}, carried: map[int]bool{},
		}
		for len(r.pending) > 0 {
			r.happen()
			for r.dispatch(); r.ask() || (len(r.pending) == 0 && r.Stalled()); r.dispatch() {
				r.decide()
			}
		}
		require.True(t, r.Settled(), "seed %d", seed)
		for i := range r.nodes {
			fresh := newNode(r.nodes[i].Node)
			require.Equal(t, fresh.view(nil), r.nodes[i].view(nil), "seed %d", seed)
			for _, slot := range r.nodes[i].slots {
				require.Zero(t, slot.view(), "seed %d", seed)
			}
		}
	}
}
