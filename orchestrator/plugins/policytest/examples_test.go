package policytest

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/plugins/policies"
	"rundata/topologies"
	"rundata/workloads"
)

// These worked examples take built-in policies through the core and the simulator.

func simulate(t *testing.T, c stockCase, name string, options map[string]string) runloop.Outcome {
	t.Helper()
	builtin, found := policies.Find(name)
	require.True(t, found)
	outcome, err := c.run(t.Context(), []runloop.Policy{variant{builtin, options}.start(t, new(time.Duration))}, &recorder{})
	require.NoError(t, err)
	return outcome
}

// sites has edges as fast as the master, with so many slots each.
func sites(masterSlots int, slots ...int) topologies.Topology {
	topology := cluster(masterSlots, len(slots), 1)
	for i, count := range slots {
		topology.Nodes[1+i].Cores, topology.Nodes[1+i].Slowdown = count, 1
	}
	return topology
}

// blocksAt has so many blocks on each edge, whose tasks all take the same time.
func blocksAt(seconds float64, bytes int64, counts ...int) (set workloads.DataSet) {
	for i, count := range counts {
		set.Blocks = append(set.Blocks, slices.Repeat([]workloads.Block{{Bytes: bytes, Home: 1 + i, Seconds: seconds}}, count)...)
	}
	return set
}

func jobEnds(outcome runloop.Outcome) (ends []float64) {
	for _, job := range outcome.Jobs {
		ends = append(ends, job.End)
	}
	return ends
}

// tasksOnEach counts the maps or the reducers that ran on each node.
func tasksOnEach(outcome runloop.Outcome, nodes int, reducers bool) []int {
	counts := make([]int, nodes)
	for _, task := range outcome.Tasks {
		if task.Reduces() == reducers {
			counts[task.Node]++
		}
	}
	return counts
}

func TestSWAGsExample(t *testing.T) {
	c := stockCase{
		topology: sites(1, 1, 1, 1),
		plan:     plan(3, workloads.Job{}, blocksAt(1, 1000, 1, 10, 1), blocksAt(1, 1000, 3, 8, 0), blocksAt(1, 1000, 7, 0, 6)),
	}
	assert.InDeltaSlice(t, []float64{10, 18, 11}, jobEnds(simulate(t, c, "locality", nil)), 1e-6, "first come, first served")
	assert.InDeltaSlice(t, []float64{18, 10, 7}, jobEnds(simulate(t, c, "swag", nil)), 1e-6)
}

func TestTodaysSparkOffloadsThoughLocalTasksKeepEnding(t *testing.T) {
	c := stockCase{topology: sites(10, 3), plan: plan(1, workloads.Job{}, blocksAt(2, 1000, 10))}
	assert.Equal(t, []int{0, 10}, tasksOnEach(simulate(t, c, "delay", nil), 2, false))
	assert.Equal(t, []int{4, 6}, tasksOnEach(simulate(t, c, "delay", map[string]string{"rule": "modern"}), 2, false))
}

// tetriumsExample has a master that is of no use to anyone.
func tetriumsExample() stockCase {
	const gigabyte = 1e9
	topology := sites(1, 40, 10, 20)
	topology.Nodes[0].Link = topologies.Symmetric(topologies.Mbit)
	for i, rates := range [][2]topologies.Rate{{5, 5}, {1, 1}, {2, 5}} {
		topology.Nodes[1+i].Link = topologies.Link{Up: rates[0] * gigabyte, Down: rates[1] * gigabyte}
	}
	p := plan(1, workloads.Job{}, blocksAt(2, 100e6, 200, 300, 500))
	p.Shuffle = &workloads.Shuffle{
		Reducers: workloads.Reducers{Tasks: 500, Speed: 100e6},
		Output:   workloads.OutputSize{Share: 0.5},
	}
	return stockCase{topology: topology, plan: p}
}

func TestTetriumsExample(t *testing.T) {
	tetrium := simulate(t, tetriumsExample(), "tetrium", nil)
	maps := tasksOnEach(tetrium, 4, false)
	assert.Equal(t, []int{0, 550, 150, 300}, maps, "15 whole waves, for 15 s of transfers where 571, 143 and 286 take 15.7 s")
	assert.InDeltaSlice(t, []int{0, 286, 71, 143}, tasksOnEach(tetrium, 4, true), 10)
	moved := 0
	for _, task := range tetrium.Tasks {
		if !task.Reduces() && task.Source() != task.Node {
			moved++
		}
	}
	assert.Equal(t, maps[1]-200, moved, "only the first site takes others' blocks")

	iridium := simulate(t, tetriumsExample(), "iridium", nil)
	assert.Equal(t, []int{0, 200, 300, 500}, tasksOnEach(iridium, 4, false))
	assert.InDeltaSlice(t, []int{0, 233, 150, 117}, tasksOnEach(iridium, 4, true), 1)
	assert.Less(t, jobEnds(tetrium)[0], 0.75*jobEnds(iridium)[0])
}

func TestTetriumLetsAShortJobPass(t *testing.T) {
	c := tetriumsExample()
	c.plan = plan(2, workloads.Job{Gap: 1}, blocksAt(2, 100e6, 200, 300, 500), blocksAt(2, 100e6, 8, 2, 4))
	ends := jobEnds(simulate(t, c, "tetrium", nil))
	assert.Less(t, ends[1], ends[0]/4)
}
