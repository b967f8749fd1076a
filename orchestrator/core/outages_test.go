package core

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
	"rundata/workloads"
)

func (b *bench) down(node NodeID) { b.observe(Event{Kind: NodeDown, Node: node, Error: "no power"}) }
func (b *bench) up(node NodeID)   { b.observe(Event{Kind: NodeUp, Node: node}) }
func (b *bench) fail(task TaskID) {
	b.observe(Event{Kind: TaskEnded, Task: task, Error: "broken pipe"})
}

// shown returns the tasks that the policy has once it has been updated.
func (b *bench) shown() (tasks []TaskID) {
	b.ask()
	for _, t := range b.state.Tasks {
		tasks = append(tasks, TaskID(t.ID))
	}
	return tasks
}

func TestTasksAreWithheldWhileTheirBlockIsUnreachable(t *testing.T) {
	b := newBench(t, 1, 2, east, east, east, west)
	b.arrive()
	b.place(on(east, 0), keeping(1))
	b.down(east)
	assert.Empty(t, b.started(), "queued tasks must not start")
	assert.Equal(t, []TaskID{3}, b.shown())
	assert.False(t, b.state.Nodes[east].Alive)
	assert.Zero(t, b.state.Nodes[datacenter].Down.WaitingBytes)

	b.arrive()
	assert.Equal(t, []TaskID{3, 7}, b.shown())
	require.EqualError(t, b.verify(on(datacenter, 2)), "placed task 2, which is withdrawn while east is down")
	require.EqualError(t, b.verify(on(east, 3)), "placed task 3 on east, which is not alive")

	b.up(east)
	assert.Equal(t, []TaskID{0, 1, 2, 3, 4, 5, 6, 7}, b.shown())
	assert.True(t, b.state.Nodes[east].Alive)
	assert.False(t, b.state.Tasks[5].Moving, "its carrier was recalled")
}

func TestOnlyTasksThatThePolicyHasAreWithdrawn(t *testing.T) {
	b := newBench(t, 1, 2, east, east, west)
	b.arrive()
	b.place(on(east, 0))
	b.arrive()
	b.down(east)
	b.down(east)
	assert.Equal(t, []int{1}, b.update(b.now).Withdrawn)
}

func TestTasksQueuedOnADeadEdgeAreOfferedAgain(t *testing.T) {
	b := newBench(t, 1, 1, west, west, west)
	b.arrive()
	b.place(on(east, 0), on(east, 1), policy.Placement{Task: 2, Node: east, Slot: 0})
	require.Equal(t, []TaskID{2}, b.started())
	b.down(east)
	assert.Equal(t, []TaskID{0, 1}, b.shown())
	b.fail(2)
	assert.Equal(t, []TaskID{0, 1, 2}, b.shown())
	assert.True(t, b.history.Stages[0].Interrupted)
	assert.Equal(t, math.Inf(1), b.giveUpAt(), "no block is out of reach")
}

func TestOutagesDoNotUseUpATasksAttempts(t *testing.T) {
	b := newBench(t, 1, 1, east)
	b.arrive()
	for range 2 * maxSurprises {
		b.place(keeping(0))
		require.Equal(t, []TaskID{0}, b.started())
		b.change(workloads.Event{Kind: workloads.Cut, Node: east}, b.now)
		b.up(east)
		b.fail(0) // after the edge is back
	}
	b.place(keeping(0))
	b.started()
	b.fail(0)
	assert.Equal(t, []int32{1, 2 * maxSurprises}, []int32{b.history.Tasks[0].Failures, b.history.Tasks[0].Interruptions})
}

func TestATaskThatBringsDownItsNodeIsNotTriedForEver(t *testing.T) {
	b := newBench(t, 1, 1, east)
	b.arrive()
	var err error
	for range maxSurprises {
		require.NoError(t, err)
		b.place(on(east, 0))
		b.started()
		b.down(east)
		err = b.Observe(Event{Kind: TaskEnded, Error: "out of memory"})
		b.up(east)
	}
	assert.EqualError(t, err, "task 0 of job 0 failed 10 times, last on east: out of memory")
}

func TestAJobGivesUpByNameAfterItsPatience(t *testing.T) {
	b := newBench(t, 1, 1, west, east)
	b.plan.Patience, b.plan.Sets[0].Name = 90, "set1"
	b.arrive()
	b.now = 5
	b.down(west)
	b.now = 20
	b.down(east)
	assert.Equal(t, 95.0, b.giveUpAt())
	b.up(west)
	assert.Equal(t, 110.0, b.giveUpAt())
	require.NoError(t, b.overdue(109.9))
	err := b.overdue(110)
	require.ErrorIs(t, err, ErrUnreachable)
	assert.EqualError(t, err, "job 0 gave up after 90s (give_up_after): block 1 of set1 cannot be reached, as its only copy is on east (no power)")
}

func TestAMoveThatOutlivesItsSourceFreesTheTasksThatWait(t *testing.T) {
	for moveError, want := range map[string][]TaskID{"": {1}, "no checksum": nil} {
		b := newBench(t, 2, 2, east)
		b.arrive()
		b.arrive()
		b.place(keeping(0), keeping(1))
		require.Equal(t, []TaskID{0}, b.started())
		b.end(0)
		b.down(east)
		b.observe(Event{Kind: MoveEnded, Task: 0, Error: moveError})
		assert.Empty(t, b.started())
		assert.Equal(t, want, b.shown())
	}
}

func TestTheMastersLossEndsTheRun(t *testing.T) {
	err := newBench(t, 1, 1, east).Observe(Event{Kind: NodeDown, Node: datacenter, Error: "no power"})
	assert.EqualError(t, err, "master went down, and no block can be found without it: no power")
}
