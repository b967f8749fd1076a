package sim

import (
	"slices"

	"rundata/orchestrator/core"
	"rundata/topologies"
)

// reserved is the paper's network. The blocks that a stage sends from an edge at
// one moment arrive together, after N·σ, whatever is sent later and however the
// rates change; then their tasks compute. Only a pause holds them up: what is
// left of them is sent anew when it ends.
type reserved struct {
	links []topologies.Link
	// inFlight counts the transfers out of each node.
	inFlight []int

	now     float64
	leaving []*task // at now
	arrival queue[*task]
	// held holds the transfers whose path is paused.
	held []*task
}

func newReserved(topology topologies.Topology) *reserved {
	n := &reserved{inFlight: make([]int, len(topology.Nodes))}
	for _, node := range topology.Nodes {
		n.links = append(n.links, node.Link)
	}
	return n
}

func (n *reserved) send(now float64, t *task) {
	t.missing = float64(t.bytes)
	n.start(now, t)
}

// start sends what a task misses, unless its path is paused.
func (n *reserved) start(now float64, t *task) {
	if n.paused(t) {
		n.held = append(n.held, t)
		return
	}
	n.now, t.started = now, now
	n.leaving = append(n.leaving, t)
}

func (n *reserved) paused(t *task) bool {
	return n.links[t.from].Up == topologies.Paused || n.links[t.to].Down == topologies.Paused
}

func (n *reserved) setRates(now float64, node core.NodeID, up, down topologies.Rate) {
	n.links[node].Up, n.links[node].Down = up, down
	unsent := slices.Concat(n.leaving, n.held)
	if up == topologies.Paused || down == topologies.Paused {
		unsent = append(unsent, n.stop(now, n.paused)...)
	}
	n.leaving, n.held = nil, nil
	for _, t := range unsent {
		n.start(now, t)
	}
}

func (n *reserved) sever(now float64, node core.NodeID) []*task {
	n.next()
	touches := func(t *task) bool { return t.touches(node) }
	severed := n.stop(now, touches)
	for _, t := range n.held {
		if touches(t) {
			severed = append(severed, t)
		}
	}
	n.held = slices.DeleteFunc(n.held, touches)
	return severed
}

// stop takes some of the transfers under way off their links, and notes what each still misses.
func (n *reserved) stop(now float64, chosen func(*task) bool) []*task {
	stopped := n.arrival.matching(chosen)
	for _, t := range stopped {
		t.missing = t.missing * (t.due - now) / (t.due - t.started)
		n.arrival.remove(&t.member)
		n.inFlight[t.from]--
	}
	return stopped
}

func (n *reserved) next() float64 {
	if len(n.leaving) > 0 {
		n.reserve()
	}
	return n.arrival.least()
}

// reserve gives each stage's blocks the bandwidth available now: the lesser of the
// sender's rate over one more than its transfers in flight, and an equal share
// of the receiver's among the stage's senders.
func (n *reserved) reserve() {
	type end struct {
		stage core.StageID
		node  core.NodeID
	}
	type batch struct {
		bytes, rate float64
	}
	batches, senders, paths := map[end]batch{}, map[end]int{}, map[[2]end]bool{}
	for _, t := range n.leaving {
		from, to := end{t.stage, t.from}, end{t.stage, t.to}
		b, begun := batches[from]
		if !begun {
			b.rate = float64(n.links[t.from].Up.Payload()) / float64(1+n.inFlight[t.from])
		}
		batches[from] = batch{b.bytes + t.missing, b.rate}
		n.inFlight[t.from]++
		if !paths[[2]end{from, to}] {
			paths[[2]end{from, to}] = true
			senders[to]++
		}
	}
	for _, t := range n.leaving {
		b := batches[end{t.stage, t.from}]
		rate := min(b.rate, float64(n.links[t.to].Down.Payload())/float64(senders[end{t.stage, t.to}]))
		t.due = n.now + b.bytes/rate
		n.arrival.set(&t.member, t.due)
	}
	n.leaving = n.leaving[:0]
}

func (n *reserved) deliver() (t *task, end float64) {
	at, t := n.arrival.least(), n.arrival[0].value
	n.arrival.remove(&t.member)
	n.inFlight[t.from]--
	t.missing = 0
	return t, at + t.compute
}
