package sim

// route is the transfers from one node to another, which all have one rate.
type route struct {
	// owner is the link that limits the route, and host is the other.
	owner, host *link
	// transfers orders tasks by the value of served at which their block has arrived.
	transfers queue[*task]
	// offset is the route's served less its owner's.
	offset float64
	// booked is the rate that the host last heard of, and load is that of all the transfers.
	booked, load float64
	// No task reads at a speed between slower and faster.
	slower, faster float64

	inOwned, inCeilings, inFloors, inGuests member[*route]
}

func newRoute(up, down *link) *route {
	r := &route{owner: up, host: down, faster: never}
	r.inOwned.value, r.inCeilings.value, r.inFloors.value, r.inGuests.value = r, r, r, r
	return r
}

// served is what a transfer would have received had it always been on the route.
func (r *route) served(now float64) float64 { return r.owner.servedBy(now) + r.offset }

func (r *route) add(t *task, served, now float64) {
	t.computed = now + t.compute
	r.transfers.set(&t.member, served+float64(t.Bytes))
	r.bracket(t.speed(), r.booked)
}

func (r *route) takeFirst() *task {
	t := r.transfers[0].value
	r.transfers.remove(&t.member)
	return t
}

// pace keeps up each task's computed. A task cannot end before any moment plus
// the time to read what has not arrived by then, and that sum peaks only where
// the rate passes the task's speed. So other changes of rate need no work.
func (r *route) pace(rate, now float64) {
	if r.slower <= rate && rate <= r.faster {
		return
	}
	r.slower, r.faster = 0, never
	served := r.served(now)
	for _, transfer := range r.transfers {
		t := transfer.value
		t.computed = max(t.computed, now+(transfer.key-served)/t.speed())
		r.bracket(t.speed(), rate)
	}
}

func (r *route) bracket(speed, rate float64) {
	if speed < rate {
		r.slower = max(r.slower, speed)
	} else {
		r.faster = min(r.faster, speed)
	}
}
