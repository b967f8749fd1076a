package explain

import (
	"cmp"
	"slices"

	"rundata/orchestrator/core"
	"rundata/orchestrator/plugins/policies/lp"
	"rundata/orchestrator/policy"
)

// model is a case in the paper's terms. Tasks are known by their index in the case, and edge i is node i+1.
type model struct {
	Case
	// homes holds the node that each task's block is on.
	homes []core.NodeID
}

func newModel(c Case, nodes map[string]int) model {
	m := model{Case: c}
	for _, task := range c.Tasks {
		m.homes = append(m.homes, core.NodeID(nodes[task.At]))
	}
	return m
}

func (m model) edge(node core.NodeID) *Edge { return &m.Edges[node-1] }

func (m model) name(node core.NodeID) string {
	if node == policy.Datacenter {
		return datacenterName
	}
	return m.edge(node).Name
}

func (m model) problem() lp.Problem {
	var p lp.Problem
	for _, edge := range m.Edges {
		p.Edges = append(p.Edges, lp.Edge{Slowdown: edge.Slowdown, Transfer: edge.Transfer, Queues: edge.Queues})
	}
	for i, task := range m.Tasks {
		if home := m.homes[i]; home == policy.Datacenter {
			p.Datacenter = max(p.Datacenter, task.Time)
		} else {
			p.Edges[home-1].Tasks = append(p.Edges[home-1].Tasks, task.Time)
		}
	}
	return p
}

// predict is the paper's formula for when each task ends, given where all of them ran.
// It has no term for the time that a policy left a task unplaced.
func (m model) predict(tasks []core.Task) []float64 {
	leaving := make([]int, 1+len(m.Edges)) // N_i
	order := make([]int, len(tasks))
	for i, t := range tasks {
		order[i] = i
		if t.Node != m.homes[i] {
			leaving[m.homes[i]]++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(tasks[a].Start, tasks[b].Start) })

	queues := make([][]float64, len(m.Edges))
	for i, edge := range m.Edges {
		queues[i] = slices.Clone(edge.Queues)
	}
	ends := make([]float64, len(tasks))
	for _, i := range order {
		t := &tasks[i]
		ends[i] = m.duration(i, t.Node, leaving[m.homes[i]])
		if t.Node != policy.Datacenter {
			queue := &queues[t.Node-1][t.Slot]
			ends[i] += *queue
			*queue = ends[i]
		}
	}
	return ends
}

// duration is a task's transfer, shared with all that leave its edge, and then
// its run. The paper sends blocks to the datacenter only. A block that goes to
// another edge takes as long here, and one that comes from the datacenter
// takes the receiving edge's σ.
func (m model) duration(task int, node core.NodeID, leaving int) float64 {
	time := m.Tasks[task].Time
	if node != policy.Datacenter {
		time *= m.edge(node).Slowdown
	}
	switch home := m.homes[task]; home {
	case node:
		return time
	case policy.Datacenter:
		return m.edge(node).Transfer + time
	default:
		return float64(leaving)*m.edge(home).Transfer + time
	}
}
