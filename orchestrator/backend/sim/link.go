package sim

// sameRate is the relative difference below which two rates are equal. Without
// it, rounding would pass a route back and forth between two equal bottlenecks.
const sameRate = 1e-11

// link is one direction of a node's link.
type link struct {
	capacity float64

	// share is the rate of each transfer that the link owns, and transfers counts them.
	share     float64
	transfers int
	// served is what one such transfer would have received, up to servedAt.
	served, servedAt float64
	// owned orders routes by the value of served at which their next transfer ends.
	owned queue[*route]
	// ceilings and floors (negated) order them by the share at which they must be told of it.
	ceilings, floors queue[*route]

	// guests orders the other routes by their booked rate (negated), and load is their total.
	guests queue[*route]
	load   float64

	unsettled bool
	delivery  member[*link]
}

func (l *link) routes() int { return len(l.owned) + len(l.guests) }

func (l *link) servedBy(now float64) float64 {
	l.served, l.servedAt = l.served+l.share*(now-l.servedAt), now
	return l.served
}

// fairShare divides what the guests leave. A link that owns nothing sets no
// limit, unless its guests overfill it.
func (l *link) fairShare() float64 {
	switch {
	case l.transfers > 0:
		return (l.capacity - l.load) / float64(l.transfers)
	case l.load > l.capacity*(1+sameRate):
		return 0
	}
	return never
}

func (n *fluid) unsettle(l *link) {
	if !l.unsettled {
		l.unsettled = true
		n.unsettled = append(n.unsettled, l)
	}
}

// settle fills one link, taking the rates of its guests as given. When no link
// is left unsettled, every route is the fastest on a link that is full, which
// is what defines max-min fairness.
func (n *fluid) settle(l *link) {
	l.servedBy(n.now)
	for len(l.guests) > 0 && -l.guests.least() > l.fairShare()*(1+sameRate) {
		r := l.guests[0].value
		served := n.detach(r)
		r.owner, r.host = r.host, r.owner
		n.attach(r, served)
	}
	if l.transfers == 0 {
		l.share, l.served, l.unsettled = 0, 0, false
		n.deliveries.remove(&l.delivery)
		return
	}
	l.share = l.fairShare()
	for l.ceilings.least() < l.share {
		n.book(l.ceilings[0].value)
	}
	for -l.floors.least() > l.share {
		n.book(l.floors[0].value)
	}
	l.unsettled = false
	n.deliveries.set(&l.delivery, n.now+max(0, l.owned.least()-l.served)/l.share)
}

// attach puts a route on its two links, given what each of its transfers would
// have received so far. Its rate is booked when the owner settles.
func (n *fluid) attach(r *route, served float64) {
	r.offset, r.booked = served-r.owner.servedBy(n.now), 0
	r.owner.transfers += len(r.transfers)
	r.owner.owned.set(&r.inOwned, r.transfers.least()-r.offset)
	r.host.guests.set(&r.inGuests, 0)
	n.rebookSoon(r)
}

// detach undoes attach.
func (n *fluid) detach(r *route) (served float64) {
	r.owner.transfers -= len(r.transfers)
	r.owner.owned.remove(&r.inOwned)
	r.owner.ceilings.remove(&r.inCeilings)
	r.owner.floors.remove(&r.inFloors)
	r.host.guests.remove(&r.inGuests)
	if r.host.load -= r.load; len(r.host.guests) == 0 {
		r.host.load = 0 // and not what rounding has left
	}
	r.load = 0
	n.unsettle(r.owner)
	n.unsettle(r.host)
	return r.served(n.now)
}

// change adds a transfer to a route or takes one from it.
func (n *fluid) change(r *route, edit func(served float64)) {
	r.owner.transfers -= len(r.transfers)
	edit(r.served(n.now))
	r.owner.transfers += len(r.transfers)
	r.owner.owned.set(&r.inOwned, r.transfers.least()-r.offset)
	n.rebookSoon(r)
}

// share readies a link for one more route, or a new capacity. A guest that had
// it to itself has not kept its booking up to date.
func (n *fluid) share(l *link) {
	if len(l.guests) == 1 && l.routes() == 1 {
		n.rebookSoon(l.guests[0].value)
	}
}

func (n *fluid) rebookSoon(r *route) {
	r.owner.ceilings.set(&r.inCeilings, -1)
	n.unsettle(r.owner)
}

// book tells a route and its host of the owner's share, and notes how far the
// share may move before they must be told again.
func (n *fluid) book(r *route) {
	rate, host := r.owner.share, r.host
	if load := rate * float64(len(r.transfers)); load != r.load || rate != r.booked {
		host.load += load - r.load
		r.booked, r.load = rate, load
		host.guests.set(&r.inGuests, -rate)
		n.unsettle(host)
	}
	floor, ceiling := rate*(1-sameRate), rate*(1+sameRate)
	if host.routes() == 1 {
		// This spares the datacenter a word to every edge each time its share changes.
		floor, ceiling = 0, max(rate, host.capacity/float64(len(r.transfers)))
	}
	r.pace(rate, n.now)
	r.owner.floors.set(&r.inFloors, -max(floor, r.slower))
	r.owner.ceilings.set(&r.inCeilings, min(ceiling, r.faster))
}
