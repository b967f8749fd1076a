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
	leaving []*transfer // at now
	arrival queue[*transfer]
	// held holds the transfers whose path is paused.
	held []*transfer
}

func newReserved(topology topologies.Topology) *reserved {
	n := &reserved{inFlight: make([]int, len(topology.Nodes))}
	for _, node := range topology.Nodes {
		n.links = append(n.links, node.Link)
	}
	return n
}

func (n *reserved) send(now float64, x *transfer) {
	x.missing = float64(x.bytes)
	n.start(now, x)
}

// start sends what a transfer misses, unless its path is paused.
func (n *reserved) start(now float64, x *transfer) {
	if n.paused(x) {
		n.held = append(n.held, x)
		return
	}
	n.now, x.started = now, now
	n.leaving = append(n.leaving, x)
}

func (n *reserved) paused(x *transfer) bool {
	return n.links[x.from].Up == topologies.Paused || n.links[x.to].Down == topologies.Paused
}

func (n *reserved) setRates(now float64, node core.NodeID, up, down topologies.Rate) {
	n.links[node].Up, n.links[node].Down = up, down
	unsent := slices.Concat(n.leaving, n.held)
	if up == topologies.Paused || down == topologies.Paused {
		unsent = append(unsent, n.stop(now, n.paused)...)
	}
	n.leaving, n.held = nil, nil
	for _, x := range unsent {
		n.start(now, x)
	}
}

func (n *reserved) sever(now float64, chosen func(*transfer) bool) []*transfer {
	n.next()
	severed := n.stop(now, chosen)
	for _, x := range n.held {
		if chosen(x) {
			severed = append(severed, x)
		}
	}
	n.held = slices.DeleteFunc(n.held, chosen)
	return severed
}

// stop takes some of the transfers under way off their links, and notes what each still misses.
func (n *reserved) stop(now float64, chosen func(*transfer) bool) []*transfer {
	stopped := n.arrival.matching(chosen)
	for _, x := range stopped {
		x.missing = x.missing * (x.due - now) / (x.due - x.started)
		n.arrival.remove(&x.member)
		n.inFlight[x.from]--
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
	for _, x := range n.leaving {
		from, to := end{x.stage, x.from}, end{x.stage, x.to}
		b, begun := batches[from]
		if !begun {
			b.rate = float64(n.links[x.from].Up.Payload()) / float64(1+n.inFlight[x.from])
		}
		batches[from] = batch{b.bytes + x.missing, b.rate}
		n.inFlight[x.from]++
		if !paths[[2]end{from, to}] {
			paths[[2]end{from, to}] = true
			senders[to]++
		}
	}
	for _, x := range n.leaving {
		b := batches[end{x.stage, x.from}]
		rate := min(b.rate, float64(n.links[x.to].Down.Payload())/float64(senders[end{x.stage, x.to}]))
		x.due = n.now + b.bytes/rate
		n.arrival.set(&x.member, x.due)
	}
	n.leaving = n.leaving[:0]
}

func (n *reserved) deliver() (x *transfer, read float64) {
	at, x := n.arrival.least(), n.arrival[0].value
	n.arrival.remove(&x.member)
	n.inFlight[x.from]--
	x.missing = 0
	return x, at + x.compute
}
