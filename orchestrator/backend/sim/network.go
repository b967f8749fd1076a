package sim

import (
	"cmp"
	"slices"

	"rundata/topologies"
)

// fluid is a network whose transfers share links max-min fairly.
//
// Transfers with the same two ends form a route. A route is owned by its
// bottleneck, and is a guest on its other link. A link gives all the transfers
// that it owns one rate, its share, and counts their progress with one number,
// so a change of share costs the same for ten transfers as for ten thousand.
// link.go finds the shares, and route.go follows the transfers.
type fluid struct {
	now      float64
	up, down []link
	routes   map[[2]int]*route
	// unsettled holds the links whose share may be wrong.
	unsettled []*link
	// deliveries orders links by when their next transfer ends.
	deliveries queue[*link]
}

func newFluid(topology topologies.Topology) *fluid {
	n := &fluid{up: make([]link, len(topology.Nodes)), down: make([]link, len(topology.Nodes)), routes: map[[2]int]*route{}}
	for i, node := range topology.Nodes {
		up, down := &n.up[i], &n.down[i]
		up.capacity, up.delivery.value = float64(node.Link.Up.Payload()), up
		down.capacity, down.delivery.value = float64(node.Link.Down.Payload()), down
	}
	return n
}

func (n *fluid) send(now float64, t *task) {
	n.now = now
	ends := [2]int{t.Source, t.Node}
	r := n.routes[ends]
	if r == nil {
		up, down := &n.up[t.Source], &n.down[t.Node]
		n.share(up)
		n.share(down)
		r = newRoute(up, down)
		n.routes[ends] = r
		n.attach(r, 0)
	}
	n.change(r, func(served float64) { r.add(t, served, now) })
}

func (n *fluid) setRates(now float64, node int, up, down topologies.Rate) {
	n.now = now
	n.resize(&n.up[node], up)
	n.resize(&n.down[node], down)
}

func (n *fluid) resize(l *link, rate topologies.Rate) {
	l.capacity = float64(rate.Payload())
	n.share(l)
	n.unsettle(l)
}

func (n *fluid) sever(now float64, node int) (severed []*task) {
	n.now = now
	var touched [][2]int
	for ends := range n.routes {
		if ends[0] == node || ends[1] == node {
			touched = append(touched, ends)
		}
	}
	// The order decides how sums are rounded, and a map's differs from run to run.
	slices.SortFunc(touched, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	for _, ends := range touched {
		r := n.routes[ends]
		served := n.detach(r)
		delete(n.routes, ends)
		for len(r.transfers) > 0 {
			missing := r.transfers.least() - served
			t := r.takeFirst()
			t.missing = missing
			severed = append(severed, t)
		}
	}
	return severed
}

func (n *fluid) next() float64 {
	// First in, first out: each round then fixes at least the least share that is still wrong.
	for i := 0; i < len(n.unsettled); i++ { //nolint:intrange // settling one link adds others
		n.settle(n.unsettled[i])
	}
	n.unsettled = n.unsettled[:0]
	return n.deliveries.least()
}

func (n *fluid) deliver() (t *task, end float64) {
	n.now = max(n.now, n.deliveries.least())
	r := n.deliveries[0].value.owned[0].value
	n.change(r, func(float64) { t = r.takeFirst() })
	if len(r.transfers) == 0 {
		n.detach(r)
		delete(n.routes, [2]int{t.Source, t.Node})
	}
	// A batch is counted once all of it is there.
	return t, max(t.computed, n.now) + float64(min(t.Bytes, batchSize))/t.speed()
}
