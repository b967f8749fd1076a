package sim

import "rundata/topologies"

// This file finds the max-min fair rates, by mending those that held before.
//
// Each bundle crosses two links. One is its bottleneck, and sets its rate. On
// the other it is only passing, and has booked that rate. A link subtracts what
// is booked, and divides the rest equally among the transfers that it limits:
// that is its share. Rates are fair once no passing bundle is faster than the
// share of the link that it passes.
//
// Say that edges A, B and C have links of 1, 8 and 8, and each sends one block to
// a master whose link is 10:
//
//  1. A new bundle takes the sender's link for its bottleneck. So the three book
//     1, 8 and 8 on the master's link, which is overfull.
//  2. The master's link settles. It takes over the fastest passing bundle, B's,
//     and its share is 10 − 1 − 8 = 1. C's is faster than that, so it takes that
//     too: (10 − 1) / 2 = 4.5. A's is slower, and stays.
//  3. B and C now pass their own links, and book 4.5 there. That fits.
//  4. When A's block has arrived, the share becomes 5. B's and C's links need not
//     hear of it: each has only the one bundle, and would not limit it until 8.
//
// Step 4 is what makes this fast. Each bundle has a floor and a ceiling, and is
// looked at again only when its bottleneck's share passes one of them.

// sameRate is the relative difference below which two rates are equal. Without
// it, rounding would pass a bundle back and forth between two equal bottlenecks.
const sameRate = 1e-11

// link is one direction of a node's link.
type link struct {
	capacity float64

	// share is the rate of each transfer that the link limits, and transfers counts them.
	share     float64
	transfers int
	// served is what one such transfer would have received, up to servedAt. A
	// transfer ends when it reaches some value, which no change of share alters.
	served, servedAt float64
	// limited orders their bundles by the value of served at which the next transfer ends.
	limited queue[*bundle]
	// ceilings and floors (negated) order them by the share at which they must book again.
	ceilings, floors queue[*bundle]

	// passing orders the other bundles by their booked rate (negated), and booked is their total.
	passing queue[*bundle]
	booked  float64

	unsettled bool
	delivery  member[*link]
}

func (l *link) init(rate topologies.Rate) {
	l.capacity = float64(rate.Payload())
	l.delivery.value = l
}

func (l *link) bundles() int { return len(l.limited) + len(l.passing) }

func (l *link) servedBy(now float64) float64 {
	l.served += l.share * (now - l.servedAt)
	l.servedAt = now
	return l.served
}

// fairShare divides what the passing bundles leave. A link that limits nothing
// has no share, unless they overfill it.
func (l *link) fairShare() float64 {
	switch {
	case l.transfers > 0:
		return (l.capacity - l.booked) / float64(l.transfers)
	case l.booked > l.capacity*(1+sameRate):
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

// settle finds one link's share, taking the booked rates as given. That may
// unsettle other links. When none is left unsettled, every bundle is the fastest
// on a link that is full, which is what defines max-min fairness.
func (n *fluid) settle(l *link) {
	l.servedBy(n.now)
	for len(l.passing) > 0 && -l.passing.least() > l.fairShare()*(1+sameRate) {
		fastest := l.passing[0].value
		served := n.detach(fastest)
		fastest.bottleneck, fastest.other = fastest.other, fastest.bottleneck
		n.attach(fastest, served)
	}
	if l.transfers == 0 {
		l.share, l.served = 0, 0
		l.unsettled = false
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
	n.deliveries.set(&l.delivery, n.now+max(0, l.limited.least()-l.served)/l.share)
}

// attach puts a bundle on its two links, given what each of its transfers would
// have received so far. Its rate is booked when the bottleneck settles.
func (n *fluid) attach(b *bundle, served float64) {
	b.offset = served - b.bottleneck.servedBy(n.now)
	b.rate = 0
	b.bottleneck.transfers += len(b.transfers)
	b.bottleneck.limited.set(&b.inLimited, b.transfers.least()-b.offset)
	b.other.passing.set(&b.inPassing, 0)
	n.bookSoon(b)
}

// detach undoes attach.
func (n *fluid) detach(b *bundle) (served float64) {
	b.bottleneck.transfers -= len(b.transfers)
	b.bottleneck.limited.remove(&b.inLimited)
	b.bottleneck.ceilings.remove(&b.inCeilings)
	b.bottleneck.floors.remove(&b.inFloors)
	b.other.passing.remove(&b.inPassing)
	b.other.booked -= b.booked
	if len(b.other.passing) == 0 {
		b.other.booked = 0 // and not what rounding has left
	}
	b.booked = 0
	n.unsettle(b.bottleneck)
	n.unsettle(b.other)
	return b.served(n.now)
}

// edit adds a transfer to a bundle or takes one from it.
func (n *fluid) edit(b *bundle, change func(served float64)) {
	b.bottleneck.transfers -= len(b.transfers)
	change(b.served(n.now))
	b.bottleneck.transfers += len(b.transfers)
	b.bottleneck.limited.set(&b.inLimited, b.transfers.least()-b.offset)
	n.bookSoon(b)
}

// renewLoneBooking readies a link for one more bundle, or a new capacity. A bundle that
// passes it alone lets its booking go stale (step 4 above), and must now renew it.
func (n *fluid) renewLoneBooking(l *link) {
	if len(l.passing) == 1 && l.bundles() == 1 {
		n.bookSoon(l.passing[0].value)
	}
}

// bookSoon gives a bundle a ceiling that any share is above.
func (n *fluid) bookSoon(b *bundle) {
	b.bottleneck.ceilings.set(&b.inCeilings, -1)
	n.unsettle(b.bottleneck)
}

// book gives a bundle its bottleneck's share, tells the other link, and notes how
// far the share may move before that must be done again.
func (n *fluid) book(b *bundle) {
	rate, other := b.bottleneck.share, b.other
	if total := rate * float64(len(b.transfers)); total != b.booked || rate != b.rate {
		other.booked += total - b.booked
		b.rate, b.booked = rate, total
		other.passing.set(&b.inPassing, -rate)
		n.unsettle(other)
	}

	// Where others share that link, any change concerns them.
	floor, ceiling := rate*(1-sameRate), rate*(1+sameRate)
	if other.bundles() == 1 {
		floor, ceiling = 0, max(rate, other.capacity/float64(len(b.transfers)))
	}
	// The bundle's own readers need to know when the rate passes their speed.
	b.pace(rate, n.now)
	b.bottleneck.floors.set(&b.inFloors, -max(floor, b.slower))
	b.bottleneck.ceilings.set(&b.inCeilings, min(ceiling, b.faster))
}
