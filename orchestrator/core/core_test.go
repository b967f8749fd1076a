package core

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
	"rundata/topologies"
	"rundata/workloads"
)

const (
	datacenter, east, west = 0, 1, 2
	blockBytes             = 1448
)

// bench is a core whose datacenter counts a block in 1 s, whose edges take 2 s,
// and whose links carry one in 1 s. It keeps the state that a policy would see.
type bench struct {
	*Core
	t     *testing.T
	now   float64
	state policy.State
}

func benchTopology(datacenterSlots int) topologies.Topology {
	return topologies.Topology{Nodes: []topologies.Node{
		{Name: "master", Cores: datacenterSlots, Slowdown: 1, Link: topologies.Symmetric(1514)},
		{Name: "east", Cores: 1, Slowdown: 2, Link: topologies.Symmetric(1514)},
		{Name: "west", Cores: 2, Slowdown: 2, Link: topologies.Symmetric(1514)},
	}}
}

func benchPlan(jobs int, homes ...int) workloads.Plan {
	plan := workloads.Plan{Sets: make([]workloads.DataSet, 1), Workloads: []workloads.Workload{{Speed: blockBytes}}}
	for _, home := range homes {
		plan.Sets[0].Blocks = append(plan.Sets[0].Blocks, workloads.Block{Bytes: blockBytes, Home: home})
	}
	for range jobs {
		plan.Jobs = append(plan.Jobs, workloads.Job{Blocks: len(homes)})
	}
	return plan
}

func newBench(t *testing.T, datacenterSlots, jobs int, homes ...int) *bench {
	return &bench{Core: New(Config{Topology: benchTopology(datacenterSlots), Plan: benchPlan(jobs, homes...)}), t: t}
}

func (b *bench) observe(e Event) {
	b.t.Helper()
	e.At = b.now
	require.NoError(b.t, b.Observe(e))
}

func (b *bench) arrive() { b.submit(b.now) }

func (b *bench) end(task TaskID) {
	t := b.history.Tasks[task]
	b.observe(Event{Kind: TaskEnded, Task: task, Source: t.Source(), Compute: b.nodes[t.Node].Slowdown})
}

// ask reports whether the policy is due a call.
func (b *bench) ask() bool {
	update := b.update(b.now)
	if update != nil {
		b.state.Apply(*update)
	}
	return update != nil
}

func (b *bench) place(placements ...policy.Placement) {
	b.t.Helper()
	b.ask()
	require.NoError(b.t, b.accept(b.now, policy.Decision{Placements: placements}))
	b.state.Remove(placements)
}

func (b *bench) started() (tasks []TaskID) {
	for _, launch := range b.dispatch(b.now, nil) {
		tasks = append(tasks, launch.Task)
	}
	return tasks
}

func on(node, task int) policy.Placement {
	return policy.Placement{Task: task, Node: node, Slot: policy.AnySlot}
}

func keeping(task int) policy.Placement {
	return policy.Placement{Task: task, Node: datacenter, Slot: policy.AnySlot, Keep: true}
}

func TestTheDatacenterServesJobsInOrderThenItsOwnBlocksThenEdgesInTurn(t *testing.T) {
	b := newBench(t, 1, 3, east, east, west, west, east)
	b.arrive()
	b.place(keeping(4))
	require.Equal(t, []TaskID{4}, b.started())
	b.end(4)
	b.observe(Event{Kind: MoveEnded, Task: 4})

	b.arrive()
	b.arrive()
	b.place(on(datacenter, 14), on(datacenter, 5), on(datacenter, 6), on(datacenter, 7), on(datacenter, 8), on(datacenter, 9))
	var order []TaskID
	for next := b.started(); next != nil; next = b.started() {
		order = append(order, next...)
		b.end(next[0])
	}
	assert.Equal(t, []TaskID{9, 5, 7, 6, 8, 14}, order)
}

func TestANamedSlotIsWaitedForWhileAnotherIsIdle(t *testing.T) {
	b := newBench(t, 1, 1, west, west)
	b.arrive()
	b.place(policy.Placement{Task: 1, Node: west, Slot: 1}, policy.Placement{Task: 0, Node: west, Slot: 1})
	assert.Equal(t, []TaskID{1}, b.started())
	b.end(1)
	assert.Equal(t, []TaskID{0}, b.started())
	assert.Equal(t, SlotID(1), b.history.Tasks[0].Slot)
}

func TestASecondJobWaitsForABlockOnItsWay(t *testing.T) {
	b := newBench(t, 2, 2, east)
	b.arrive()
	b.place(keeping(0))
	require.Equal(t, []TaskID{0}, b.started())
	b.arrive()
	b.ask()
	assert.Equal(t, policy.Task{ID: 1, Job: 1, Estimate: 1, Bytes: blockBytes, At: east, Moving: true, Accesses: 1}, b.state.Tasks[0])

	b.place(keeping(1))
	assert.Empty(t, b.started())
	b.end(0)
	assert.Empty(t, b.started(), "the block is not valid yet")
	b.observe(Event{Kind: MoveEnded, Task: 0})
	launches := b.dispatch(b.now, nil)
	require.Len(t, launches, 1)
	assert.Equal(t, []any{TaskID(1), NodeID(datacenter), false}, []any{launches[0].Task, launches[0].Source(), launches[0].Keep})
}

func TestAfterAFailedMoveTheNextTaskTriesAgain(t *testing.T) {
	b := newBench(t, 2, 2, east)
	b.arrive()
	b.arrive()
	b.place(keeping(0), keeping(1))
	require.Equal(t, []TaskID{0}, b.started())
	b.end(0)
	b.observe(Event{Kind: MoveEnded, Task: 0, Error: "disk full"})
	launches := b.dispatch(b.now, nil)
	require.Len(t, launches, 1)
	assert.Equal(t, []any{TaskID(1), NodeID(east), true}, []any{launches[0].Task, launches[0].Source(), launches[0].Keep})
}

func TestATaskQueuedBesideABlockFollowsIt(t *testing.T) {
	b := newBench(t, 1, 2, east, east)
	b.arrive()
	b.arrive()
	b.place(on(east, 0), keeping(1), on(east, 3))
	require.ElementsMatch(t, []TaskID{0, 1}, b.started())
	b.end(1)
	b.observe(Event{Kind: MoveEnded, Task: 1})
	require.Equal(t, []TaskID{3}, b.started())
	assert.Equal(t, []NodeID{datacenter, datacenter}, []NodeID{b.task(3).Node, b.task(3).Source()})
	assert.Equal(t, []policy.Overrule{{Task: 3, Node: datacenter}}, b.unseen.outcomes.Overruled)
}

func TestThePolicySeesQueuesAndBacklog(t *testing.T) {
	b := newBench(t, 1, 2, east, east, east, east)
	b.now = 10
	b.arrive()
	b.place(on(east, 0), on(east, 1), on(datacenter, 2), on(datacenter, 3))
	b.started()
	b.now = 10.25
	b.arrive()
	b.ask()
	node := b.state.Nodes[east]
	assert.Equal(t, []policy.Slot{{Tasks: 1, BusyUntil: 12}}, node.Slots)
	assert.Equal(t, []any{1, 2.0}, []any{node.Waiting, node.WaitingWork})
	assert.Equal(t, policy.Link{Rate: blockBytes, Transfers: 1, BusyUntil: 11, WaitingBytes: blockBytes}, node.Up)
	assert.InDelta(t, 1.75, b.state.Nodes[datacenter].Down.Backlog(b.now), 1e-12)
}

func TestEstimatesComeFromFinishedTasks(t *testing.T) {
	b := newBench(t, 1, 2, east)
	b.arrive()
	b.place(on(east, 0))
	b.started()
	b.observe(Event{Kind: TaskEnded, Task: 0, Source: east, Compute: 5})
	b.arrive()
	assert.Equal(t, []float64{1, 2.5}, []float64{b.history.Tasks[0].Estimate, b.history.Tasks[1].Estimate})
}

func TestThePolicyIsCalledOnlyWhenSomethingHasChanged(t *testing.T) {
	b := newBench(t, 1, 1, east, east, east)
	assert.False(t, b.ask())
	b.arrive()
	assert.True(t, b.ask())
	require.NoError(t, b.Answer(policy.Decision{Placements: []policy.Placement{on(east, 0), on(east, 1)}, WakeAt: 9}))
	b.started()
	b.end(0)
	b.started()
	assert.False(t, b.ask(), "the slot had a queue")
	b.end(1)
	b.started()
	assert.True(t, b.ask(), "the slot fell idle")
	assert.False(t, b.ask())
	b.now = 9
	assert.True(t, b.ask())
}

func TestAFailedTaskIsOfferedAgainButNotForEver(t *testing.T) {
	b := newBench(t, 1, 1, east)
	b.arrive()
	failure := Event{Kind: TaskEnded, Error: "no route"}
	for range maxFailures - 1 {
		b.place(keeping(0))
		b.started()
		b.observe(failure)
		require.True(t, b.ask())
		require.False(t, b.state.Tasks[0].Moving)
	}
	b.place(keeping(0))
	b.started()
	assert.ErrorContains(t, b.Observe(failure), "failed 3 times, last on master: no route")
}

func TestIllegalAnswersAreRefused(t *testing.T) {
	placing := func(p ...policy.Placement) policy.Decision { return policy.Decision{Placements: p} }
	for want, decision := range map[string]policy.Decision{
		"unknown task 1":            placing(on(east, 1)),
		"task 0 twice":              placing(on(east, 0), on(west, 0)),
		"unknown node 3":            placing(on(3, 0)),
		"unknown node -1":           placing(on(-1, 0)),
		"unknown slot 1 of east":    placing(policy.Placement{Node: east, Slot: 1}),
		"only the datacenter keeps": placing(policy.Placement{Node: west, Keep: true}),
		"woken at 5 s":              {WakeAt: 5},
		"woken at NaN":              {WakeAt: math.NaN()},
		"unknown job 1":             {Figures: []policy.Figure{{Job: 1, Name: "x"}}},
		"must be finite":            {Figures: []policy.Figure{{Name: "x", Value: math.Inf(1)}}},
	} {
		b := newBench(t, 1, 1, east)
		b.arrive()
		assert.ErrorContains(t, b.accept(5, decision), want)
	}
}
