package explain

import (
	"fmt"
	"slices"

	"rundata/orchestrator/plugins/policies/lp"
	"rundata/orchestrator/policy"
)

// model is a case in the paper's model, with the placements made so far.
// Tasks are known by their index in the case, and edge i is node i+1.
type model struct {
	Case
	homes []int

	// order holds the placements as they were made, with their slots resolved.
	order  []policy.Placement
	placed []bool
	// leaving counts the tasks that run away from each node's blocks (N_i).
	leaving []int

	timeline
}

func newModel(c Case, nodes map[string]int) *model {
	m := &model{Case: c, placed: make([]bool, len(c.Tasks)), leaving: make([]int, len(nodes)), timeline: newTimeline(c.Edges)}
	for _, task := range c.Tasks {
		m.homes = append(m.homes, nodes[task.At])
	}
	return m
}

func (m *model) name(node int) string {
	if node == policy.Datacenter {
		return datacenterName
	}
	return m.Edges[node-1].Name
}

func (m *model) problem() lp.Problem {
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

func (m *model) verify(p policy.Placement) error {
	if p.Task < 0 || p.Task >= len(m.Tasks) {
		return fmt.Errorf("placed unknown task %d; the tasks are 0 to %d", p.Task, len(m.Tasks)-1)
	}
	id := m.Tasks[p.Task].ID
	if p.Node < 0 || p.Node > len(m.Edges) {
		return fmt.Errorf("placed task %q on unknown node %d; the nodes are 0 to %d", id, p.Node, len(m.Edges))
	}
	slots := len(m.Tasks)
	if p.Node != policy.Datacenter {
		slots = len(m.Edges[p.Node-1].Queues)
	}
	switch {
	case m.placed[p.Task]:
		return fmt.Errorf("placed task %q twice", id)
	case p.Slot < policy.AnySlot || p.Slot >= slots:
		return fmt.Errorf("placed task %q on unknown slot %d of %q; its slots are 0 to %d", id, p.Slot, m.name(p.Node), slots-1)
	case p.Keep && p.Node != policy.Datacenter:
		return fmt.Errorf("asked %q to keep the block of task %q; only the datacenter keeps blocks", m.name(p.Node), id)
	}
	return nil
}

// place carries out a verified placement and returns the slot that the task takes.
func (m *model) place(p policy.Placement) int {
	m.placed[p.Task] = true
	if m.homes[p.Task] != p.Node {
		m.leaving[m.homes[p.Task]]++
	}
	if p.Node != policy.Datacenter {
		p.Slot = m.occupy(p.Node-1, p.Slot, m.duration(p))
	}
	m.order = append(m.order, p)
	return p.Slot
}

// duration is a task's transfer, shared with all that leave its edge, and then
// its run. The paper sends blocks to the datacenter only. A block that goes to
// another edge takes as long here, and one that comes from the datacenter
// takes the receiving edge's σ.
func (m *model) duration(p policy.Placement) float64 {
	time := m.Tasks[p.Task].Time
	if p.Node != policy.Datacenter {
		time *= m.Edges[p.Node-1].Slowdown
	}
	switch home := m.homes[p.Task]; home {
	case p.Node:
		return time
	case policy.Datacenter:
		return m.Edges[p.Node-1].Transfer + time
	default:
		return float64(m.leaving[home])*m.Edges[home-1].Transfer + time
	}
}

// predict returns when each task ends, once all are placed.
func (m *model) predict() []float64 {
	queues := make([][]float64, len(m.Edges))
	for i, edge := range m.Edges {
		queues[i] = slices.Clone(edge.Queues)
	}
	ends := make([]float64, len(m.Tasks))
	for _, p := range m.order {
		ends[p.Task] = m.duration(p)
		if p.Node != policy.Datacenter {
			ends[p.Task] += queues[p.Node-1][p.Slot]
			queues[p.Node-1][p.Slot] = ends[p.Task]
		}
	}
	return ends
}

// firstUpdate shows the whole case. The datacenter has a slot for every task,
// always idle, and a link that is never the narrow one.
func (m *model) firstUpdate() policy.Update {
	link := policy.Link{Rate: blockBytes / leastTime * float64(len(m.Edges)+1)}
	update := policy.Update{
		Nodes: []policy.NodeUpdate{{Index: policy.Datacenter, Node: policy.Node{
			Name: datacenterName, Alive: true, Slowdown: 1, Slots: make([]policy.Slot, len(m.Tasks)), Up: link, Down: link,
		}}},
		Arrivals: []policy.Arrival{{}},
	}
	for edge := range m.Edges {
		update.Nodes = append(update.Nodes, m.view(edge, nil))
	}
	for i, task := range m.Tasks {
		update.Tasks = append(update.Tasks, policy.Task{
			ID: i, Estimate: task.Time, Block: i, Bytes: blockBytes, At: m.homes[i], Accesses: int(task.Accesses),
		})
	}
	return update
}
