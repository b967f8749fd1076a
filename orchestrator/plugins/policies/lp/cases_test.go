package lp_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/plugins/policies/lp"
)

// solvedCase is a line of single-job.jsonl, whose answers come from the HiGHS solver.
type solvedCase struct {
	Case struct {
		Edges []struct {
			Name   string
			Gamma  float64
			Sigma  float64   `json:"sigma_s"`
			Queues []float64 `json:"queues_s"`
		}
		Tasks []struct {
			At   string
			Exec float64 `json:"exec_s"`
		}
	}
	Want struct {
		Bound float64 `json:"lp_bound_s"`
	}
}

func (c solvedCase) problem() lp.Problem {
	var p lp.Problem
	tasks := map[string][]float64{}
	for _, task := range c.Case.Tasks {
		tasks[task.At] = append(tasks[task.At], task.Exec)
		if task.At == "dc" {
			p.Datacenter = max(p.Datacenter, task.Exec)
		}
	}
	for _, e := range c.Case.Edges {
		p.Edges = append(p.Edges, lp.Edge{Slowdown: e.Gamma, Transfer: e.Sigma, Queues: e.Queues, Tasks: tasks[e.Name]})
	}
	return p
}

func TestBoundAgreesWithHiGHS(t *testing.T) {
	file, err := os.Open("../testdata/single-job.jsonl")
	require.NoError(t, err)
	defer file.Close()

	cases := 0
	for lines := json.NewDecoder(file); lines.More(); {
		var c solvedCase
		require.NoError(t, lines.Decode(&c))
		cases++
		for _, ties := range []lp.Ties{lp.Fewest, lp.Own} {
			solution := lp.Solve(c.problem(), ties)
			assert.InEpsilon(t, c.Want.Bound, solution.Bound, 1e-5, "line %d", cases)
			requireFeasible(t, c.problem(), solution)
		}
	}
	assert.Equal(t, 60, cases)
}

// requireFeasible checks a solution against the program as it is written.
func requireFeasible(t *testing.T, p lp.Problem, s lp.Solution) {
	t.Helper()
	slack := 1e-9 * s.Bound
	require.LessOrEqual(t, p.Datacenter, s.Bound)
	for i, edge := range p.Edges {
		split := s.Edges[i]
		require.InDelta(t, 1, sum(split.SlotShares), 1e-9, "slot shares of %+v", edge)
		staying := 0.0
		for k, x := range split.Offload {
			require.True(t, x >= 0 && x <= 1, "x is %g at %+v", x, edge)
			require.LessOrEqual(t, edge.Transfer*sum(split.Offload)+x*edge.Tasks[k], s.Bound+slack, "link of %+v", edge)
			staying += (1 - x) * edge.Slowdown * edge.Tasks[k]
		}
		for slot, share := range split.SlotShares {
			require.GreaterOrEqual(t, share, 0.0)
			require.LessOrEqual(t, share*staying, max(0, s.Bound-edge.Queues[slot])+slack, "slot %d of %+v", slot, edge)
		}
	}
}

func sum(values []float64) float64 {
	total := 0.0
	for _, value := range values {
		total += value
	}
	return total
}
