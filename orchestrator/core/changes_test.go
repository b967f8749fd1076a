package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
	"rundata/workloads"
)

func (b *bench) play(e workloads.Event) { b.observe(Event{Kind: Changed, Change: &e}) }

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
	require.Equal(t, 2.0, b.Dispatch(b.now)[0].Slowdown)
	b.place(policy.Placement{Task: 2, Node: east, Slot: 0})
	b.play(workloads.Event{Kind: workloads.Slow, Node: east, Slowdown: 8})
	require.True(t, b.ask())
	node := b.state.Nodes[east]
	assert.Equal(t, []float64{8, 8}, []float64{node.Slowdown, node.WaitingWork})
	assert.Equal(t, []policy.Slot{{Tasks: 2, BusyUntil: 2, QueuedWork: 8}}, node.Slots)

	b.observe(Event{Kind: TaskEnded, Task: 0, Source: east, Compute: 2})
	assert.Equal(t, 8.0, b.Dispatch(b.now)[0].Slowdown)
	b.arrive()
	assert.Equal(t, 1.0, b.tasks[4].Estimate, "a task teaches by the slowdown that it started with")
}

func TestAJobReadsTheBlocksAddedBeforeItArrives(t *testing.T) {
	b := newBench(t, 1, 3, east, west, west, west)
	b.plan.Sets[0].Added = 3
	copy(b.plan.Jobs, []workloads.Job{{Blocks: 1, Grows: true}, {Blocks: 1, Grows: true}, {Blocks: 1}})
	b.arrive()
	b.play(workloads.Event{Kind: workloads.AddData, Node: west, Blocks: 2})
	b.arrive()
	b.arrive()
	assert.Equal(t, []int{1, 3, 1}, []int{b.jobs[0].Tasks, b.jobs[1].Tasks, b.jobs[2].Tasks})
	assert.Equal(t, 9, CountTasks(b.plan))
}

func TestEachWorkloadHasItsOwnEstimates(t *testing.T) {
	b := newBench(t, 1, 3, east)
	plan := b.plan
	plan.Workloads = append(plan.Workloads, workloads.Workload{Speed: blockBytes * 4})
	plan.Jobs[1].Workload = 1
	b.Core = New(benchTopology(1), plan)
	b.arrive()
	b.place(on(east, 0))
	b.started()
	b.observe(Event{Kind: TaskEnded, Task: 0, Source: east, Compute: 6})
	b.arrive()
	b.arrive()
	assert.Equal(t, []float64{0.25, 3}, []float64{b.tasks[1].Estimate, b.tasks[2].Estimate})
}

func TestANewPolicyIsToldAllThatTheOldOneKnew(t *testing.T) {
	b := newBench(t, 2, 2, east, west, west, east)
	b.arrive()
	b.place(keeping(1), on(west, 2))
	b.started()
	b.down(east)
	b.arrive()
	b.ask()
	require.NoError(t, b.Accept(b.now, policy.Decision{WakeAt: 7}))
	old := b.state

	b.state = policy.State{}
	b.play(workloads.Event{Kind: workloads.SwapPolicy})
	assert.Greater(t, b.WakeAt(), 7.0)
	assert.Equal(t, []int{5, 6}, b.shown())
	assert.Equal(t, old.Tasks, b.state.Tasks)
	assert.Equal(t, old.Nodes, b.state.Nodes)
}

func TestQueuesAndPoliciesGoByOrderOfArrival(t *testing.T) {
	b := newBench(t, 1, 2, east)
	b.observe(Event{Kind: JobArrived, Job: 1})
	b.observe(Event{Kind: JobArrived, Job: 0})
	b.ask()
	assert.Equal(t, []policy.Arrival{{Job: 0}, {Job: 1}}, b.state.Arrivals)
	assert.Equal(t, []int{0, 1}, []int{b.state.Tasks[0].Job, b.state.Tasks[1].Job})
	require.NoError(t, b.Accept(0, policy.Decision{
		Placements: []policy.Placement{on(east, 1), on(east, 0)}, Figures: []policy.Figure{{Job: 0, Name: "x"}},
	}))
	assert.Equal(t, 1, b.Dispatch(b.now)[0].Job)
	assert.Len(t, b.jobs[1].Figures, 1)
	assert.ErrorContains(t, b.Observe(Event{Kind: JobArrived, Job: 1}), "unexpected event")
}
