package sim

import (
	"cmp"
	"maps"
	"slices"

	"rundata/orchestrator/core"
	"rundata/topologies"
)

// fluid is a network whose transfers share links max-min fairly: none could go
// faster without slowing one that is no faster than itself.
//
// Solving that afresh at each start and end would cost as much as there are
// transfers, and `million` has thousands at a time. Two things avoid it:
//
//   - Transfers with the same two ends have one rate, so they are handled as one
//     bundle (bundle.go).
//   - A link gives one rate, its share, to all the transfers whose bottleneck it
//     is, and counts their progress with one number. A new share then costs the
//     same for ten transfers as for ten thousand (sharing.go).
//
// It relies on every path being two links: the sender's up and the receiver's down.
type fluid struct {
	now      float64
	up, down []link
	bundles  map[ends]*bundle
	// unsettled holds the links whose share may be wrong.
	unsettled []*link
	// deliveries orders links by when their next transfer ends.
	deliveries queue[*link]
}

type ends struct{ from, to core.NodeID }

func newFluid(topology topologies.Topology) *fluid {
	n := &fluid{
		up: make([]link, len(topology.Nodes)), down: make([]link, len(topology.Nodes)), bundles: map[ends]*bundle{},
	}
	for i, node := range topology.Nodes {
		n.up[i].init(node.Link.Up)
		n.down[i].init(node.Link.Down)
	}
	return n
}

func (n *fluid) send(now float64, x *transfer) {
	n.now = now
	b := n.bundles[x.ends]
	if b == nil {
		up, down := &n.up[x.from], &n.down[x.to]
		n.renewLoneBooking(up)
		n.renewLoneBooking(down)
		b = newBundle(up, down)
		n.bundles[x.ends] = b
		n.attach(b, 0)
	}
	n.edit(b, func(served float64) { b.add(x, served, now) })
}

func (n *fluid) setRates(now float64, node core.NodeID, up, down topologies.Rate) {
	n.now = now
	n.resize(&n.up[node], up)
	n.resize(&n.down[node], down)
}

func (n *fluid) resize(l *link, rate topologies.Rate) {
	l.capacity = float64(rate.Payload())
	n.renewLoneBooking(l)
	n.unsettle(l)
}

func (n *fluid) sever(now float64, chosen func(*transfer) bool) (severed []*transfer) {
	n.now = now
	// The order decides how sums are rounded, and a map's differs from run to run.
	inOrder := func(a, b ends) int { return int(cmp.Or(a.from-b.from, a.to-b.to)) }
	for _, e := range slices.SortedFunc(maps.Keys(n.bundles), inOrder) {
		b := n.bundles[e]
		dropped := b.transfers.matching(chosen)
		switch len(dropped) {
		case 0:
		case len(b.transfers):
			b.drop(dropped, n.detach(b))
			delete(n.bundles, e)
		default:
			n.edit(b, func(served float64) { b.drop(dropped, served) })
		}
		severed = append(severed, dropped...)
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

func (n *fluid) deliver() (x *transfer, read float64) {
	n.now = max(n.now, n.deliveries.least())
	b := n.deliveries[0].value.limited[0].value
	n.edit(b, func(float64) { x = b.takeFirst() })
	if len(b.transfers) == 0 {
		n.detach(b)
		delete(n.bundles, x.ends)
	}
	// A batch is counted once all of it is there.
	lastBatch := min(x.bytes, batchSize)
	return x, max(x.computed, n.now) + float64(lastBatch)/x.speed()
}
