package headroom

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func randomEdge(r *rand.Rand, slots int) (*outlook, []task) {
	o := &outlook{slowdown: 1 + 3*r.Float64(), rate: 0.1 + r.Float64(), link: float64(r.IntN(2)) * 10 * r.Float64()}
	for range slots {
		o.slots = append(o.slots, float64(r.IntN(2))*20*r.Float64())
	}
	tasks := make([]task, 1+r.IntN(9))
	for i := range tasks {
		tasks[i] = task{id: i, time: 1 / (0.05 + r.Float64()), bytes: 1}
	}
	sortLongestFirst(tasks)
	return o, tasks
}

func TestNoOtherSetOfTasksIsBetterToSend(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		// On one slot the order of tasks does not matter, so this is every schedule.
		o, tasks := randomEdge(r, 1)
		best := never
		for set := range 1 << len(tasks) {
			link, slot, end := o.link, o.slots[0], 0.0
			for i, task := range tasks {
				if set>>i&1 == 1 {
					link += task.bytes / o.rate
					end = max(end, link)
				} else {
					slot += o.slowdown * task.time
					end = max(end, slot)
				}
			}
			best = min(best, end)
		}
		_, end := o.balance(tasks, len(tasks))
		require.InEpsilon(t, best, end, 1e-9)
	}
}

func TestBisectionAgreesWithTryingEveryNumber(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	for range 1000 {
		o, tasks := randomEdge(r, 1+r.IntN(4))
		var ends []float64
		for sent := range r.IntN(len(tasks)+1) + 1 {
			ends = append(ends, max(o.arrival(tasks[:sent]), o.local(tasks[sent:])))
		}
		sent, end := o.balance(tasks, len(ends)-1)
		require.Equal(t, slices.Min(ends), end)
		require.Equal(t, end, ends[sent])
	}
}

func TestEarliest(t *testing.T) {
	for _, want := range []float64{0.003, 1, 7.5, 4e6} {
		got := earliest(0, func(span float64) bool { return span >= want })
		assert.GreaterOrEqual(t, got, want)
		assert.InEpsilon(t, want, got, 1.1e-3)
	}
	assert.Equal(t, 9.0, earliest(9, func(span float64) bool { return span >= 2 }))
}
