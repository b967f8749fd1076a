package policies

import (
	"cmp"
	"slices"

	"rundata/orchestrator/plugins/policies/shares"
	"rundata/orchestrator/policy"
)

// This file puts a stage to the programs of Iridium and Tetrium, and turns their shares into nodes.

// leastWork stands for a task's estimate of 0, which no program could divide.
const leastWork = 1e-9

// division is a stage whose tasks each have a node.
type division struct {
	// nodes holds each task's.
	nodes []int
	// seconds is the stage's time by the program.
	seconds float64
}

// programStage is a stage as the programs see it.
type programStage struct {
	// held is the bytes of input on each node, and work each task's estimate.
	held, work []float64
	site       func(n shares.Node, held, bytes, work float64) shares.Site
}

// solve gives the tasks nodes with no regard to where each one's input lies. All live nodes are sites.
func (p programStage) solve(nodes []policy.Node, goal shares.Goal) division {
	var bytes, work float64
	for _, held := range p.held {
		bytes += held
	}
	var stage shares.Stage
	order := p.longestFirst()
	for _, task := range order {
		stage.Sizes = append(stage.Sizes, p.work[task])
		work += p.work[task]
	}
	var live []int
	for i := range nodes {
		if n := &nodes[i]; n.Alive && len(n.Slots) > 0 {
			able := shares.Node{Up: n.Up.Rate, Down: n.Down.Rate, Cores: float64(len(n.Slots)) / n.Slowdown}
			stage.Sites = append(stage.Sites, p.site(able, p.held[i], bytes, work))
			stage.Slots = append(stage.Slots, len(n.Slots))
			live = append(live, i)
		}
	}

	solution := shares.Solve(stage.Sites, goal)
	d := division{nodes: make([]int, len(order)), seconds: solution.Transfer + solution.Compute}
	for i, site := range stage.Round(solution.Shares, goal) {
		d.nodes[order[i]] = live[site]
	}
	return d
}

func (p programStage) longestFirst() []int {
	order := make([]int, len(p.work))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.work[b], p.work[a]) })
	return order
}

func divideReducers(nodes []policy.Node, reducers []policy.Reducer, goal shares.Goal) division {
	stage := programStage{held: make([]float64, len(nodes)), site: shares.ForReducers}
	for _, r := range reducers {
		stage.work = append(stage.work, max(leastWork, r.Estimate))
		for _, input := range r.Inputs {
			stage.held[input.Node] += float64(input.Bytes)
		}
	}
	return stage.solve(nodes, goal)
}

// divideMaps keeps as many tasks with their blocks as the shares allow.
func divideMaps(nodes []policy.Node, tasks []policy.Task) division {
	stage := programStage{held: make([]float64, len(nodes)), site: shares.ForMaps}
	for i := range tasks {
		stage.work = append(stage.work, max(leastWork, tasks[i].Estimate))
		stage.held[tasks[i].LocalNode()] += float64(max(1, tasks[i].Bytes))
	}
	d := stage.solve(nodes, shares.Total)

	// That said only how much work each node has room for.
	room := make([]float64, len(nodes))
	for task, node := range d.nodes {
		room[node] += stage.work[task]
	}
	var leaving []int
	for _, task := range stage.longestFirst() {
		if home := tasks[task].LocalNode(); room[home] >= stage.work[task]/2 {
			d.nodes[task] = home
			room[home] -= stage.work[task]
		} else {
			leaving = append(leaving, task)
		}
	}
	// In turns, so that each node that takes tasks draws on every source's link.
	for _, task := range inTurns(tasks, leaving) {
		roomiest := slices.Index(room, slices.Max(room))
		d.nodes[task] = roomiest
		room[roomiest] -= stage.work[task]
	}
	return d
}

// inTurns reorders indexes of tasks so that each node's are spread evenly among the others'.
func inTurns(tasks []policy.Task, indexes []int) []int {
	count, seen := map[int]float64{}, map[int]float64{}
	for _, i := range indexes {
		count[tasks[i].LocalNode()]++
	}
	turn := make(map[int]float64, len(indexes))
	for _, i := range indexes {
		node := tasks[i].LocalNode()
		turn[i] = seen[node] / count[node]
		seen[node]++
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	return indexes
}
