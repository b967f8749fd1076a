package policies

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlutterWorkedByHand(t *testing.T) {
	for name, c := range map[string]struct {
		state *testbed
		want  []int
	}{
		// Two transfers end at 10 s and three at 13 s, against 12 s on the edge.
		"offloads while it pays":      {newTestbed(9).edge(3, 3, 0, 0, 0).tasks(0, 1, 4, 4, 4), []int{dc, dc, 1}},
		"never joins an edge's queue": {newTestbed(9).edge(1, 50, 0.1).tasks(0, 1, 4), []int{dc}},
		// 20 s and 31 s, against 2 s and 40 s.
		"a slow link takes the short task":    {newTestbed(9).edge(2, 30, 0).tasks(0, 1, 10, 1), []int{1, dc}},
		"the slowest task gets the last slot": {newTestbed(1).edge(3, 1, 0).edge(3, 1, 0).tasks(0, 1, 4).tasks(0, 2, 5), []int{1, dc}},
		"the next slowest is sped up too":     {newTestbed(9).edge(3, 1, 0).tasks(0, dc, 99).tasks(0, 1, 4), []int{dc, dc}},
		"too few slots: the longest start":    {newTestbed(1).edge(3, 1, 0).tasks(0, 1, 1, 5, 9), []int{unplaced, 1, dc}},
		"a full datacenter":                   {newTestbed(0).edge(3, 1, 0).tasks(0, 1, 1, 5).tasks(0, dc, 9), []int{unplaced, 1, unplaced}},
		"too few slots: the shortest transfers start": {
			newTestbed(4).edge(3, 2, 9).edge(3, 3, 9).tasks(0, 1, 4, 4, 4).tasks(0, 2, 4, 4).tasks(0, dc, 4),
			[]int{dc, dc, unplaced, dc, unplaced, dc},
		},
		"later jobs get what is left": {newTestbed(1).edge(3, 1, 0).tasks(0, 1, 1).tasks(1, 1, 50, 40), []int{dc, 1, unplaced}},
	} {
		assert.Equal(t, c.want, c.state.nodes(c.state.decide(t, start(t, "flutter", 1))), name)
	}
}

// slowestFirst returns the tasks' times under a placement, or nil if it needs a busy slot.
func (b *testbed) slowestFirst(nodes []int) []float64 {
	free, sent := make([]int, len(b.Nodes)), make([]float64, len(b.Nodes))
	for node := range b.Nodes {
		for _, slot := range b.Nodes[node].Slots {
			free[node] += 1 - slot.Tasks
		}
	}
	for k, node := range nodes {
		if free[node]--; free[node] < 0 {
			return nil
		}
		if at := b.Tasks[k].At; at != node {
			sent[at] += blockBytes / b.Nodes[at].Up.Rate
		}
	}
	times := make([]float64, len(nodes))
	for k, node := range nodes {
		times[k] = b.Nodes[node].Slowdown * b.Tasks[k].Estimate
		if node == dc {
			times[k] += sent[b.Tasks[k].At]
		}
	}
	slices.Sort(times)
	slices.Reverse(times)
	return times
}

func TestFlutterMatchesBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	compared := 0
	for range 1500 {
		b := randomJob(r, r.IntN(9), 1+r.IntN(3), 1+r.IntN(8))
		if r.IntN(3) == 0 {
			for k := range b.Tasks {
				b.Tasks[k].Estimate = float64(2 + 2*r.IntN(2))
			}
		}
		var best []float64
		nodes := make([]int, len(b.Tasks))
		for staying := range 1 << len(nodes) {
			for k := range nodes {
				nodes[k] = b.Tasks[k].At * (staying >> k & 1)
			}
			if times := b.slowestFirst(nodes); times != nil && (best == nil || slices.Compare(times, best) < 0) {
				best = times
			}
		}
		got := b.nodes(b.decide(t, start(t, "flutter", 1)))
		require.Equal(t, best == nil, slices.Contains(got, unplaced), "%+v", b)
		if best != nil {
			require.InDeltaSlice(t, best, b.slowestFirst(got), 1e-9, "%+v", b)
			compared++
		}
	}
	assert.Greater(t, compared, 750)
}
