package lp_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/plugins/policies/lp"
	"rundata/orchestrator/policy"
)

// BenchmarkAgainstGeneralSolver sets runData's whole decision for 150 tasks on
// 10 edges against gonum's simplex finding the bound alone. The simplex is
// helped: it gets one edge at a time.
func BenchmarkAgainstGeneralSolver(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	var p lp.Problem
	for _, slots := range []int{6, 6, 6, 3, 3, 3, 3, 3, 3, 3} {
		p.Edges = append(p.Edges, randomEdge(r, 15, slots))
	}
	builtin, _ := policies.Find("rundata")
	rundata, err := builtin.New(policy.Setup{})
	require.NoError(b, err)
	state := stateOf(p)
	first, err := rundata.Decide(state)
	require.NoError(b, err)

	start := time.Now()
	bound := simplexBound(b, p)
	general := time.Since(start)
	require.Equal(b, policy.FigureBound, first.Figures[0].Name)
	require.InEpsilon(b, bound, first.Figures[0].Value, 1e-8)

	for b.Loop() {
		if _, err := rundata.Decide(state); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(general.Seconds()*1e3, "simplex-ms")
	b.ReportMetric(general.Seconds()/(b.Elapsed().Seconds()/float64(b.N)), "times-faster")
}

func stateOf(p lp.Problem) *policy.State {
	s := &policy.State{Nodes: []policy.Node{{Alive: true, Down: policy.Link{Rate: 1e12}}}}
	for _, edge := range p.Edges {
		node := policy.Node{Alive: true, Slowdown: edge.Slowdown, Up: policy.Link{Rate: 1 / edge.Transfer}}
		for _, queue := range edge.Queues {
			node.Slots = append(node.Slots, policy.Slot{Tasks: 1, BusyUntil: queue})
		}
		for _, time := range edge.Tasks {
			s.Tasks = append(s.Tasks, policy.Task{ID: len(s.Tasks), Estimate: time, Bytes: 1, At: len(s.Nodes)})
		}
		s.Nodes = append(s.Nodes, node)
	}
	return s
}
