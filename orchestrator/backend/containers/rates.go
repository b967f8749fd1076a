package containers

import (
	"fmt"
	"math"
	"time"

	"rundata/topologies"
	"rundata/workloads"
)

const (
	// Each slot's HDFS client renews its lease every second, and each DataNode sends
	// heartbeats. Neither shrinks with the scale or slows down, and each takes about this.
	controlRate = 2 * topologies.Mbit / 1000
	// maxControlShare is the most of a link that they may take.
	maxControlShare = 0.04
	// maxSlowSpell is how long, in real time, a link may be slower than that allows, or
	// paused. The agents take a peer for dead once it has been silent for 10 s.
	maxSlowSpell = 8 * time.Second
)

// CheckRates returns why containers cannot carry a scenario's rates in so slow a
// motion, or nil if they can. What it refuses, it refuses in any slower motion too.
func CheckRates(scenario workloads.Scenario, slowMotion float64) error {
	changes := make([][]workloads.Event, len(scenario.Topology.Nodes))
	for _, e := range scenario.Events {
		if e.Kind == workloads.SetRate {
			changes[e.Node] = append(changes[e.Node], e)
		}
	}
	longest := maxSlowSpell.Seconds() / (float64(scenario.Scale) * slowMotion)
	for i, node := range scenario.Topology.Nodes {
		least := leastRate(scenario.Topology, i) * topologies.Rate(slowMotion)
		from, to, found := slowSpell(node.Link, changes[i], least, longest)
		if !found {
			continue
		}
		needs := fmt.Sprintf("%.4gMbit/s", least.Mbit())
		if slowMotion > 1 {
			needs += fmt.Sprintf(" (with --slow-motion %g)", slowMotion)
		}
		if math.IsInf(to, 1) {
			return fmt.Errorf("the link of %s is under %s from %gs on, so HDFS's own calls would take over %g%% of it; "+
				"raise its rate, or use `rundata sim`", node.Name, needs, from, 100*maxControlShare)
		}
		return fmt.Errorf("the link of %s is paused or under %s from %gs to %gs, and HDFS's calls allow that for %v "+
			"of real time, which is %.4gs here; use a smaller --scale, cut and restore, or `rundata sim`",
			node.Name, needs, from, to, maxSlowSpell, longest)
	}
	return nil
}

// leastRate is the real rate of which HDFS's own calls take maxControlShare. Every edge's cross the master's link.
func leastRate(topology topologies.Topology, node int) topologies.Rate {
	callers := topology.Nodes[node : node+1]
	if node == topologies.Master {
		callers = topology.Edges()
	}
	var control topologies.Rate
	for _, edge := range callers {
		control += controlRate * topologies.Rate(edge.Cores+1)
	}
	return control / maxControlShare
}

// slowSpell finds the first time that a link stays under least, either way, for more than longest seconds.
func slowSpell(
	link topologies.Link, changes []workloads.Event, least topologies.Rate, longest float64,
) (from, to float64, found bool) {
	slow := min(link.Up, link.Down) < least
	for _, e := range changes {
		switch next := min(e.Up, e.Down) < least; {
		case next && !slow:
			from, slow = e.At, true
		case !next && slow && e.At-from > longest:
			return from, e.At, true
		case !next:
			slow = false
		}
	}
	return from, math.Inf(1), slow
}
