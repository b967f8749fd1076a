package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
	"rundata/workloads"
)

func (b *bench) play(e workloads.Event) { b.change(e, b.now) }

func TestANewRateStretchesWhatIsLeftOfATransfer(t *testing.T) {
	b := newBench(t, 1, 1, east, east)
	b.arrive()
	b.place(on(datacenter, 0))
	b.started()
	b.now = 0.5
	b.play(workloads.Event{Kind: workloads.SetRate, Node: east, Up: 1514.0 / 4, Down: 1514 * 2})
	require.True(t, b.ask())
	assert.Equal(t, policy.Link{Rate: blockBytes / 4, Transfers: 1, BusyUntil: 2.5}, b.state.Nodes[east].Up)
	assert.Equal(t, policy.Link{Rate: blockBytes * 2}, b.state.Nodes[east].Down)
}

func TestASlowdownAppliesToTasksThatHaveNotStarted(t *testing.T) {
	b := newBench(t, 1, 2, east, east, east, east)
	b.arrive()
	b.place(on(east, 0), on(east, 1))
	require.Equal(t, 2.0, b.dispatch(b.now, nil)[0].Compute)
	b.place(policy.Placement{Task: 2, Node: east, Slot: 0})
	b.play(workloads.Event{Kind: workloads.Slow, Node: east, Slowdown: 8})
	require.True(t, b.ask())
	node := b.state.Nodes[east]
	assert.Equal(t, []float64{8, 8}, []float64{node.Slowdown, node.WaitingWork})
	assert.Equal(t, []policy.Slot{{Tasks: 2, BusyUntil: 2, QueuedWork: 8}}, node.Slots)

	b.observe(Event{Kind: TaskEnded, Task: 0, Source: east, Compute: 2})
	assert.Equal(t, 8.0, b.dispatch(b.now, nil)[0].Compute)
	b.arrive()
	assert.Equal(t, 1.0, b.history.Tasks[4].Estimate, "a task teaches by the slowdown that it started with")
}

func TestAJobReadsTheBlocksAddedBeforeItArrives(t *testing.T) {
	b := newBench(t, 1, 2, east, west, west, west)
	b.plan.Sets[0].Added = 3
	copy(b.plan.Jobs, []workloads.Job{{Blocks: 1}, {Blocks: 1}})
	b.arrive()
	b.play(workloads.Event{Kind: workloads.AddData, Node: west, Blocks: 2})
	b.arrive()
	assert.Equal(t, []int{1, 3}, []int{b.history.Stages[0].Tasks, b.history.Stages[1].Tasks})
	assert.Equal(t, 8, b.plan.CountTasks())
}

func TestEachWorkloadHasItsOwnEstimates(t *testing.T) {
	b := newBench(t, 1, 3, east)
	plan := *b.plan
	plan.Workloads = append(plan.Workloads, workloads.Workload{Speed: blockBytes * 4})
	plan.Jobs[1].Workload = 1
	b.Core = New(Config{Topology: benchTopology(1), Plan: plan})
	b.arrive()
	b.place(on(east, 0))
	b.started()
	b.observe(Event{Kind: TaskEnded, Task: 0, Source: east, Compute: 6})
	b.arrive()
	b.arrive()
	assert.Equal(t, []float64{0.25, 3}, []float64{b.history.Tasks[1].Estimate, b.history.Tasks[2].Estimate})
}

func TestANewPolicyIsToldAllThatTheOldOneKnew(t *testing.T) {
	b := newBench(t, 2, 2, east, west, west, east)
	b.arrive()
	b.place(keeping(1), on(west, 2))
	b.started()
	b.down(east)
	b.arrive()
	b.ask()
	require.NoError(t, b.Answer(policy.Decision{WakeAt: 7}))
	old := b.state

	b.state = policy.State{}
	b.play(workloads.Event{Kind: workloads.SwapPolicy})
	assert.Greater(t, b.calls.wakeAt(), 7.0)
	assert.Equal(t, []TaskID{5, 6}, b.shown())
	assert.Equal(t, old.Tasks, b.state.Tasks)
	assert.Equal(t, old.Nodes, b.state.Nodes)
}
