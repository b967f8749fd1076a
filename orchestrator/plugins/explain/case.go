// Package explain puts one job before a policy, in the paper's model, and explains
// the answer. It is the logic of `rundata plan`. Start reading at [Explain].
package explain

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// datacenterName stands for the datacenter wherever a case or an explanation names a node.
const datacenterName = "dc"

// Limits of a case. Those on numbers keep sums and ratios of times exact enough.
const (
	maxTasks     = 200_000
	maxSlots     = 200_000
	leastTime    = 1e-6
	mostTime     = 1e9
	mostGamma    = 1e6
	mostAccesses = 1e9
)

// mostListed is how many of a case's problems an error spells out.
const mostListed = 10

// Case is one job and the edges as it finds them. Times are seconds.
type Case struct {
	Edges []Edge `json:"edges"`
	Tasks []Task `json:"tasks"`
}

// Edge is an edge in the paper's terms.
type Edge struct {
	Name string `json:"name"`
	// Slowdown is γ.
	Slowdown float64 `json:"gamma"`
	// Transfer (σ) is the time to send one block to the datacenter.
	Transfer float64 `json:"sigma_s"`
	// Queues holds the work that is ahead on each slot (q_s).
	Queues []float64 `json:"queues_s"`
}

// Task reads one block.
type Task struct {
	ID string `json:"id"`
	// At names the edge that holds the block, or is "dc".
	At string `json:"at"`
	// Time (e) is the task's time on a datacenter core.
	Time float64 `json:"exec_s"`
	// Accesses is how many earlier jobs asked for the block. It is a whole
	// number, which scripts often write as 3.0.
	Accesses float64 `json:"accesses"`
}

// problems gathers what is wrong with a case, so that it is all reported at once.
type problems struct {
	listed []string
	more   int
}

func (p *problems) add(format string, args ...any) {
	if len(p.listed) == mostListed {
		p.more++
		return
	}
	p.listed = append(p.listed, fmt.Sprintf(format, args...))
}

func (p *problems) within(list string, index int, key string, value, least, most float64) {
	if value >= least && value <= most {
		return
	}
	missing := ""
	if value == 0 {
		missing = " or missing"
	}
	p.add("%s[%d].%s is %g%s: want a number from %g to %g", list, index, key, value, missing, least, most)
}

func (p *problems) err() error {
	if p.more > 0 {
		return fmt.Errorf("%s\nand %d more", strings.Join(p.listed, "\n"), p.more)
	}
	if len(p.listed) > 0 {
		return errors.New(strings.Join(p.listed, "\n"))
	}
	return nil
}

// nodes validates the case, and returns the index that policies know each node by.
func (c Case) nodes() (map[string]int, error) {
	var p problems
	nodes := map[string]int{datacenterName: 0}
	slots := 0
	for i, edge := range c.Edges {
		switch _, taken := nodes[edge.Name]; {
		case edge.Name == "":
			p.add("edges[%d].name is missing", i)
		case edge.Name == datacenterName:
			p.add("edges[%d].name is %q, which stands for the datacenter: choose another", i, edge.Name)
		case taken:
			p.add("edges[%d].name is %q, as an earlier edge's is", i, edge.Name)
		default:
			nodes[edge.Name] = i + 1
		}
		p.within("edges", i, "gamma", edge.Slowdown, 1, mostGamma)
		p.within("edges", i, "sigma_s", edge.Transfer, leastTime, mostTime)
		if len(edge.Queues) == 0 {
			p.add("edges[%d].queues_s is empty or missing: want a time for each slot, 0 for an idle one", i)
		}
		for slot, queue := range edge.Queues {
			p.within("edges", i, fmt.Sprintf("queues_s[%d]", slot), queue, 0, mostTime)
		}
		slots += len(edge.Queues)
	}
	if slots > maxSlots {
		p.add("the edges have %d slots: want at most %d", slots, maxSlots)
	}
	c.checkTasks(&p, nodes)
	return nodes, p.err()
}

func (c Case) checkTasks(p *problems, nodes map[string]int) {
	if len(c.Tasks) == 0 || len(c.Tasks) > maxTasks {
		p.add("the case has %d tasks: want 1 to %d", len(c.Tasks), maxTasks)
		return
	}
	ids := make(map[string]bool, len(c.Tasks))
	for i, task := range c.Tasks {
		if task.ID == "" {
			p.add("tasks[%d].id is missing", i)
		} else if ids[task.ID] {
			p.add("tasks[%d].id is %q, as an earlier task's is", i, task.ID)
		}
		ids[task.ID] = true
		if _, known := nodes[task.At]; !known {
			p.add("tasks[%d].at is %q: want an edge's name or %q", i, task.At, datacenterName)
		}
		p.within("tasks", i, "exec_s", task.Time, leastTime, mostTime)
		if task.Accesses < 0 || task.Accesses > mostAccesses || task.Accesses != math.Trunc(task.Accesses) {
			p.add("tasks[%d].accesses is %g: want a whole number from 0 to %g", i, task.Accesses, mostAccesses)
		}
	}
}
