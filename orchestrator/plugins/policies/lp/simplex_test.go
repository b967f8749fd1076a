package lp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	simplex "gonum.org/v1/gonum/optimize/convex/lp"

	"rundata/orchestrator/plugins/policies/lp"
)

// program writes out one edge's constraints for gonum's simplex, with the given
// slots in use. The columns are C, each x_k, each p_ks, and the slacks.
// With a deadline, it minimises Σ x_k for that C; with 0, it minimises C.
func program(t testing.TB, edge lp.Edge, queues []float64, deadline float64) float64 {
	t.Helper()
	tasks, slots := len(edge.Tasks), len(queues)
	x := func(k int) int { return 1 + k }
	p := func(k, s int) int { return 1 + tasks + k*slots + s }
	slack := func(row int) int { return p(tasks, 0) + row }
	inequalities := slots + tasks
	rows := inequalities + tasks
	if deadline > 0 {
		rows++
	}
	a, b, cost := mat.NewDense(rows, slack(inequalities), nil), make([]float64, rows), make([]float64, slack(inequalities))

	for row := range inequalities {
		a.Set(row, 0, -1)
		a.Set(row, slack(row), 1)
	}
	for s, queue := range queues {
		b[s] = -queue
	}
	for k, time := range edge.Tasks {
		for s := range slots {
			a.Set(s, p(k, s), edge.Slowdown*time)
			a.Set(inequalities+k, p(k, s), 1)
		}
		for other := range tasks {
			a.Set(slots+k, x(other), edge.Transfer)
		}
		a.Set(slots+k, x(k), edge.Transfer+time)
		a.Set(inequalities+k, x(k), 1)
		b[inequalities+k] = 1
	}
	if deadline > 0 {
		a.Set(rows-1, 0, 1)
		b[rows-1] = deadline
		for k := range tasks {
			cost[x(k)] = 1
		}
	} else {
		cost[0] = 1
	}
	optimum, _, err := simplex.Simplex(cost, a, b, 1e-10, nil)
	require.NoError(t, err, "%+v", edge)
	return optimum
}

// simplexBound needs a program for each set of least loaded slots, because
// max(0, C − q_s) is not concave.
func simplexBound(t testing.TB, p lp.Problem) float64 {
	t.Helper()
	bound := p.Datacenter
	for _, edge := range p.Edges {
		queues, best := slices.Sorted(slices.Values(edge.Queues)), math.Inf(1)
		for used := len(queues); used >= 0; used-- {
			if used == len(queues) || used == 0 && queues[0] > 0 || used > 0 && queues[used-1] < queues[used] {
				best = min(best, program(t, edge, queues[:used], 0))
			}
		}
		bound = max(bound, best)
	}
	return bound
}

func simplexFewest(t testing.TB, edge lp.Edge, deadline float64) float64 {
	t.Helper()
	deadline *= 1 + 1e-10 // An edge's own optimum is feasible only just.
	usable := slices.DeleteFunc(slices.Clone(edge.Queues), func(queue float64) bool { return queue >= deadline })
	return program(t, edge, usable, deadline)
}

// randomEdge mixes idle and busy slots, cheap and dear links, and equal and heavy-tailed tasks.
func randomEdge(r *rand.Rand, tasks, slots int) lp.Edge {
	edge := lp.Edge{Slowdown: 1 + 3*r.Float64(), Transfer: 0.05 * math.Pow(1000, r.Float64()), Queues: make([]float64, slots)}
	busy, longest := r.Float64()*1.3, 5*math.Pow(20, r.Float64())
	for s := range edge.Queues {
		if r.Float64() < busy {
			edge.Queues[s] = longest * r.Float64()
		}
	}
	equal := r.IntN(4) == 0
	for range tasks {
		time := 4.0
		if !equal {
			time = min(200, 2/math.Pow(1-r.Float64(), 1/1.259))
		}
		edge.Tasks = append(edge.Tasks, time)
	}
	return edge
}

func TestAgreesWithGeneralSolver(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		p := lp.Problem{Datacenter: float64(r.IntN(2)) * 20 * r.Float64()}
		for range 1 + r.IntN(3) {
			p.Edges = append(p.Edges, randomEdge(r, 1+r.IntN(8), 1+r.IntN(4)))
		}
		fewest, own := lp.Solve(p, lp.Fewest), lp.Solve(p, lp.Own)
		requireFeasible(t, p, fewest)
		requireFeasible(t, p, own)
		require.InEpsilon(t, simplexBound(t, p), fewest.Bound, 1e-8, "%+v", p)
		require.InEpsilon(t, fewest.Bound, own.Bound, 1e-12, "%+v", p)

		for i, edge := range p.Edges {
			require.InDelta(t, simplexFewest(t, edge, fewest.Bound), sum(fewest.Edges[i].Offload), 1e-5, "fewest of %+v", edge)

			alone := lp.Problem{Edges: []lp.Edge{edge}}
			requireFeasible(t, alone, lp.Solution{Bound: simplexBound(t, alone), Edges: own.Edges[i : i+1]})
		}
	}
}

func TestLargeProblemsAreFeasible(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		p := lp.Problem{Edges: []lp.Edge{randomEdge(r, 1+r.IntN(400), 1+r.IntN(30)), randomEdge(r, 1+r.IntN(400), 1)}}
		requireFeasible(t, p, lp.Solve(p, lp.Fewest))
		requireFeasible(t, p, lp.Solve(p, lp.Own))
	}
}

func TestWorkedByHand(t *testing.T) {
	for name, c := range map[string]struct {
		problem lp.Problem
		bound   float64
		offload []float64
	}{
		// 12(1 − x) = 2x + 4x.
		"one task":                    {problem(0, 3, 2, []float64{0}, 4), 4, []float64{2.0 / 3}},
		"a busy slot is left unused":  {problem(0, 3, 2, []float64{0, 1000}, 4), 4, []float64{2.0 / 3}},
		"all slots busy":              {problem(0, 3, 2, []float64{1000}, 4, 1), 8, []float64{1, 1}},
		"the longest task goes first": {problem(12, 2, 1, []float64{0}, 2, 8, 3), 12, []float64{0, 7.0 / 8, 0}},
		"the earlier of equals goes":  {problem(12, 3, 1, []float64{0}, 4, 4), 12, []float64{1, 0}},
		"nothing goes needlessly":     {problem(50, 3, 1, []float64{0}, 4, 4), 50, []float64{0, 0}},
		"empty blocks":                {problem(0, 3, 0, []float64{5}, 0, 0), 0, []float64{0, 0}},
		// 6(2 − 2x) = 2x.
		"a free link": {problem(0, 3, 0, []float64{0}, 2, 2), 12.0 / 7, []float64{6.0 / 7, 6.0 / 7}},
	} {
		t.Run(name, func(t *testing.T) {
			solution := lp.Solve(c.problem, lp.Fewest)
			assert.InDelta(t, c.bound, solution.Bound, 1e-9)
			assert.InDeltaSlice(t, c.offload, solution.Edges[0].Offload, 1e-9)
			requireFeasible(t, c.problem, solution)
		})
	}
}

func problem(datacenter, slowdown, transfer float64, queues []float64, tasks ...float64) lp.Problem {
	return lp.Problem{Datacenter: datacenter, Edges: []lp.Edge{{Slowdown: slowdown, Transfer: transfer, Queues: queues, Tasks: tasks}}}
}
