//go:build linux

package link

import (
	"errors"
	"fmt"

	"github.com/vishvananda/netlink"

	"rundata/topologies"
)

// State is the link as the kernel reports it.
type State struct {
	// Up and Down are 0 where there is no limit, and [topologies.Paused] while packets
	// are held. They are in packets of the usual size.
	Up, Down topologies.Rate
	// Sent and Received count the bytes that have passed the limits. The
	// interface would leave out the headers of segments that travel as one packet.
	Sent, Received int64
	// Drops counts packets that found a queue full.
	Drops int64
}

// Read returns the link's limits and counters.
func Read() (State, error) {
	out, err := byName(outward)
	if err != nil {
		return State{}, err
	}
	found, err := queues(out)
	if err != nil {
		return State{}, err
	}
	var state State
	stretch := topologies.Stretch(out.Attrs().MTU)
	state.Up, state.Sent = state.add(found.bucket, stretch)
	if !found.ingress {
		return state, nil
	}
	in, err := byName(inward)
	if err != nil {
		return State{}, err
	}
	found, err = queues(in)
	state.Down, state.Received = state.add(found.bucket, stretch)
	return state, err
}

// add counts a bucket's drops, and returns its rate and the bytes that it has passed.
func (s *State) add(bucket *netlink.Tbf, stretch topologies.Rate) (topologies.Rate, int64) {
	if bucket == nil {
		return 0, 0
	}
	s.Drops += int64(bucket.Statistics.Queue.Drops)
	rate := topologies.Rate(bucket.Rate) / stretch
	if bucket.Rate == heldRate {
		rate = topologies.Paused
	}
	return rate, int64(bucket.Statistics.Basic.Bytes)
}

// qdiscs is what Shape has put on a device. Any may be absent.
type qdiscs struct {
	root    netlink.Qdisc
	netem   *netlink.Netem
	bucket  *netlink.Tbf
	ingress bool
}

func queues(device netlink.Link) (found qdiscs, _ error) {
	list, err := netlink.QdiscList(device)
	for errors.Is(err, netlink.ErrDumpInterrupted) {
		list, err = netlink.QdiscList(device)
	}
	if err != nil {
		return qdiscs{}, fmt.Errorf("list the queues of %s: %w", device.Attrs().Name, err)
	}
	for _, qdisc := range list {
		switch q := qdisc.(type) {
		case *netlink.Netem:
			found.netem = q
		case *netlink.Tbf:
			found.bucket = q
		case *netlink.Clsact:
			found.ingress = true
		}
	}
	if found.netem != nil {
		found.root = found.netem
	} else if found.bucket != nil {
		found.root = found.bucket
	}
	return found, nil
}
