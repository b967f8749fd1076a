package policy

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestByJobSplitsAtEveryBoundary(t *testing.T) {
	want := []int{1, 2, 3, 4, 5, 8, 9, 1, 17, 16}
	var tasks []Task
	for job, size := range want {
		tasks = append(tasks, slices.Repeat([]Task{{Job: 2 * job}}, size)...)
	}
	jobs := ByJob(tasks)
	for range 2 {
		var sizes []int
		for job := range jobs {
			sizes = append(sizes, len(job))
		}
		assert.Equal(t, want, sizes)
	}
}

func TestWaitingTasksEachTakeTheNextFreeSlot(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		node, each := Node{Waiting: r.IntN(30)}, 5*r.Float64()
		node.WaitingWork = float64(node.Waiting) * each
		var want []float64
		for range 1 + r.IntN(5) {
			backlog := 30 * r.Float64()
			node.Slots = append(node.Slots, Slot{Tasks: 1, BusyUntil: 7 + backlog})
			want = append(want, backlog)
		}
		for range node.Waiting {
			want[slices.Index(want, slices.Min(want))] += each
		}
		require.InDeltaSlice(t, want, node.SlotBacklogs(7), 1e-9)
	}
}

func TestSlots(t *testing.T) {
	node := Node{Alive: true, Slots: []Slot{
		{Tasks: 2, BusyUntil: 12, QueuedWork: 4}, {Tasks: 2, BusyUntil: 9, QueuedWork: 4}, {BusyUntil: 99}, {},
	}}
	assert.Equal(t, []float64{6, 4, 0, 0}, node.SlotBacklogs(10))
	assert.Equal(t, 2, NextFree(node.SlotBacklogs(10)))
	for waiting, spare := range []int{2, 1, 0, 0} {
		node.Waiting = waiting
		assert.Equal(t, spare, node.SpareSlots())
		assert.Equal(t, 2, node.IdleSlots())
	}
	assert.Zero(t, (&Node{Slots: node.Slots}).SpareSlots(), "it is not alive")
}

func TestPlaceLeavesTheSlotOpen(t *testing.T) {
	assert.Equal(t, Placement{Task: 3, Node: 2, Slot: AnySlot, Reason: "why"}, Place(3, 2, "why"))
}

func TestOptionsGiveWhatWasTypedOrTheDefault(t *testing.T) {
	o := NewOptions(Setup{Options: map[string]string{"wait": "1m30s", "share": " -0.25", "to": "dc"}},
		Option{Name: "wait"}, Option{Name: "share"}, Option{Name: "to", Values: []string{"any", "dc"}},
		Option{Name: "tries", Default: "2"}, Option{Name: "gap", Default: Auto})
	assert.Equal(t, 90.0, o.Seconds("wait"))
	assert.Equal(t, new(90.0), o.SecondsOrAuto("wait"))
	assert.Nil(t, o.SecondsOrAuto("gap"))
	assert.Equal(t, -0.25, o.Float("share"))
	assert.Equal(t, "dc", o.Choice("to"))
	assert.Equal(t, 2, o.Int("tries", 1, 2))
	assert.NoError(t, o.Err())
}

func TestOptionsReportEveryProblemAtOnce(t *testing.T) {
	o := NewOptions(Setup{Options: map[string]string{"wiat": "1", "share": "inf"}}, Option{Name: "share"})
	o.Float("share")
	o.Text("shrae")
	o.Refuse("and one more")
	assert.EqualError(t, o.Err(), `unknown option "wiat": it takes share; option share is "inf": want a number; `+
		"the policy reads option shrae, which it does not list; and one more")
}
