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
	// Up and Down are 0 where there is no limit.
	Up, Down topologies.Rate
	// Sent and Received count the bytes that have passed the limits. The
	// interface would leave out the headers of segments that travel as one packet.
	Sent, Received int64
	// Drops counts packets that found a queue full.
	Drops int64
}

// Read returns the link's limits and counters.
func Read() (State, error) {
	out, err := netlink.LinkByName(outward)
	if err != nil {
		return State{}, fmt.Errorf("find %s: %w", outward, err)
	}
	bucket, redirected, err := queues(out)
	if err != nil {
		return State{}, err
	}
	var state State
	state.Up, state.Sent = state.add(bucket)
	if !redirected {
		return state, nil
	}
	in, err := netlink.LinkByName(inward)
	if err != nil {
		return State{}, fmt.Errorf("find %s: %w", inward, err)
	}
	bucket, _, err = queues(in)
	state.Down, state.Received = state.add(bucket)
	return state, err
}

// add counts a bucket's drops, and returns its rate and the bytes that it has passed.
func (s *State) add(bucket *netlink.Tbf) (topologies.Rate, int64) {
	if bucket == nil {
		return 0, 0
	}
	s.Drops += int64(bucket.Statistics.Queue.Drops)
	return topologies.Rate(bucket.Rate), int64(bucket.Statistics.Basic.Bytes)
}

// queues returns a device's token bucket, if any, and whether it has an ingress hook.
func queues(device netlink.Link) (bucket *netlink.Tbf, ingress bool, err error) {
	qdiscs, err := netlink.QdiscList(device)
	for errors.Is(err, netlink.ErrDumpInterrupted) {
		qdiscs, err = netlink.QdiscList(device)
	}
	if err != nil {
		return nil, false, fmt.Errorf("list the queues of %s: %w", device.Attrs().Name, err)
	}
	for _, qdisc := range qdiscs {
		switch q := qdisc.(type) {
		case *netlink.Tbf:
			bucket = q
		case *netlink.Ingress:
			ingress = true
		}
	}
	return bucket, ingress, nil
}
