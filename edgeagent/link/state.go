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
	// Sent and Received count bytes, headers included.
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
	counters := out.Attrs().Statistics
	state := State{Sent: int64(counters.TxBytes), Received: int64(counters.RxBytes)}
	bucket, redirected, err := queues(out)
	if err != nil {
		return State{}, err
	}
	state.Up = state.add(bucket)
	if !redirected {
		return state, nil
	}
	in, err := netlink.LinkByName(inward)
	if err != nil {
		return State{}, fmt.Errorf("find %s: %w", inward, err)
	}
	bucket, _, err = queues(in)
	state.Down = state.add(bucket)
	return state, err
}

// add counts a bucket's drops and returns its rate.
func (s *State) add(bucket *netlink.Tbf) topologies.Rate {
	if bucket == nil {
		return 0
	}
	if stats := bucket.Statistics; stats != nil && stats.Queue != nil {
		s.Drops += int64(stats.Queue.Drops)
	}
	return topologies.Rate(bucket.Rate)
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
