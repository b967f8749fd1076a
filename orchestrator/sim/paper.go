package sim

import "rundata/topologies"

// reserved is the paper's network. The blocks that a job sends from an edge at
// one moment arrive together, after N·σ, whatever is sent later and however the
// rates change; then their tasks compute.
type reserved struct {
	links []topologies.Link
	// inFlight counts the transfers out of each node.
	inFlight []int

	now     float64
	leaving []*task // at now
	arrival queue[*task]
}

func newReserved(topology topologies.Topology) *reserved {
	n := &reserved{inFlight: make([]int, len(topology.Nodes))}
	for _, node := range topology.Nodes {
		n.links = append(n.links, node.Link)
	}
	return n
}

func (n *reserved) send(now float64, t *task) { n.now, n.leaving = now, append(n.leaving, t) }

func (n *reserved) setRates(_ float64, node int, up, down topologies.Rate) {
	n.links[node].Up, n.links[node].Down = up, down
}

func (n *reserved) sever(now float64, node int) []*task {
	n.next()
	severed := n.arrival.matching(func(t *task) bool { return t.touches(node) })
	for _, t := range severed {
		t.missing = float64(t.Bytes) * (t.due - now) / (t.due - t.started)
		n.arrival.remove(&t.member)
		n.inFlight[t.Source]--
	}
	return severed
}

func (n *reserved) next() float64 {
	if len(n.leaving) > 0 {
		n.reserve()
	}
	return n.arrival.least()
}

// reserve gives each job's blocks the bandwidth available now: the lesser of the
// sender's rate over one more than its transfers in flight, and an equal share
// of the receiver's among the job's senders.
func (n *reserved) reserve() {
	type end struct{ job, node int }
	type batch struct {
		bytes int64
		rate  float64
	}
	batches, senders, routes := map[end]batch{}, map[end]int{}, map[[2]end]bool{}
	for _, t := range n.leaving {
		from, to := end{t.Job, t.Source}, end{t.Job, t.Node}
		b, begun := batches[from]
		if !begun {
			b.rate = float64(n.links[t.Source].Up.Payload()) / float64(1+n.inFlight[t.Source])
		}
		batches[from] = batch{b.bytes + t.Bytes, b.rate}
		n.inFlight[t.Source]++
		if !routes[[2]end{from, to}] {
			routes[[2]end{from, to}] = true
			senders[to]++
		}
	}
	for _, t := range n.leaving {
		b := batches[end{t.Job, t.Source}]
		rate := min(b.rate, float64(n.links[t.Node].Down.Payload())/float64(senders[end{t.Job, t.Node}]))
		t.due = n.now + float64(b.bytes)/rate
		n.arrival.set(&t.member, t.due)
	}
	n.leaving = n.leaving[:0]
}

func (n *reserved) deliver() (t *task, end float64) {
	at, t := n.arrival.least(), n.arrival[0].value
	n.arrival.remove(&t.member)
	n.inFlight[t.Source]--
	return t, at + t.compute
}
