package explain

import (
	"rundata/orchestrator/backend/sim"
	"rundata/orchestrator/core"
	"rundata/orchestrator/core/runloop"
	"rundata/topologies"
	"rundata/workloads"
)

// blockBytes is the size that policies are shown. A case has only times.
const blockBytes = 128 << 20

// config makes the case a run of one job, in the simulator's copy of the paper's model.
func (m model) config(p runloop.Policy) runloop.Config {
	topology := m.topology()
	return runloop.Config{
		Config: core.Config{
			Topology: topology, Plan: m.plan(), Busy: m.busySlots(), UnlimitedDatacenter: true, TaskFigures: true,
		},
		Backend:  sim.New(workloads.Scenario{Topology: topology, Model: workloads.Paper}),
		Policies: []runloop.Policy{p},
	}
}

// topology gives each edge the link on which a block takes σ, and the datacenter one that is never the narrow one.
func (m model) topology() topologies.Topology {
	nodes := []topologies.Node{{
		Name: datacenterName, Cores: 1, Slowdown: 1, Link: linkFor(leastTime / float64(len(m.Edges)+1)),
	}}
	for _, edge := range m.Edges {
		nodes = append(nodes, topologies.Node{
			Name: edge.Name, Cores: len(edge.Queues), Slowdown: edge.Slowdown, Link: linkFor(edge.Transfer),
		})
	}
	return topologies.Topology{Nodes: nodes}
}

func linkFor(secondsPerBlock float64) topologies.Link {
	payload := topologies.Rate(blockBytes / secondsPerBlock)
	return topologies.Symmetric(payload / topologies.Rate(1).Payload())
}

func (m model) plan() workloads.Plan {
	var set workloads.DataSet
	for i, task := range m.Tasks {
		set.Blocks = append(set.Blocks, workloads.Block{
			Bytes: blockBytes, Home: int(m.homes[i]), Seconds: task.Time, Accesses: int(task.Accesses),
		})
	}
	return workloads.Plan{
		Sets:      []workloads.DataSet{set},
		Jobs:      []workloads.Job{{Blocks: len(m.Tasks)}},
		Workloads: []workloads.Workload{{}},
	}
}

func (m model) busySlots() (busy []core.BusySlot) {
	for i, edge := range m.Edges {
		for slot, queue := range edge.Queues {
			if queue > 0 {
				busy = append(busy, core.BusySlot{Node: core.NodeID(i + 1), Slot: core.SlotID(slot), Until: queue})
			}
		}
	}
	return busy
}
