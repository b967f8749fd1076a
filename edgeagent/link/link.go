//go:build linux

// Package link shapes a container's network interface in both directions.
//
// Each direction is a token bucket (tbf) over two queues, so that connection
// set-up, acknowledgements, calls to the NameNode and to Spark's driver, and reducers'
// requests pass waiting data. Incoming packets are redirected through a veth pair, since only the sending
// side of a device has a queue. Delay and loss are netem, ahead of the bucket. Start
// with [Shaper.Shape]; change.go explains how a rate changes under load.
package link

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/vishvananda/netlink"

	"rundata/topologies"
)

// Shaper sets the limits of this network namespace's link. Its zero value has set none yet.
type Shaper struct {
	mu       sync.Mutex
	up, down direction
	// shaped is the link as Shape left it.
	shaped topologies.Link
}

var errUnshaped = errors.New("the link has not been shaped")

// Shape limits both directions, or lifts the limits if want is zero, and
// checks what the kernel then reports. Traffic on the urgent ports skips the queue.
// It sets up an idle link; [Shaper.SetRates] changes one that is in use.
func (s *Shaper) Shape(want topologies.Link, urgent Ports) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	out, err := byName(outward)
	if err != nil {
		return err
	}
	// Outward comes first: it needs less of the kernel, which tells a missing classifier from a missing action.
	if err := s.up.shape(out, want.Up, want, urgent); err != nil {
		return fmt.Errorf("shape outgoing packets: %w", err)
	}
	in, err := inwardDevice(out)
	if err == nil {
		err = s.down.shape(in, want.Down, want, urgent)
	}
	if err != nil {
		return fmt.Errorf("shape incoming packets: %w", err)
	}
	s.shaped = want

	state, err := Read()
	if err != nil {
		return err
	}
	if math.Abs(float64(state.Up-want.Up)) >= 1 || math.Abs(float64(state.Down-want.Down)) >= 1 {
		return fmt.Errorf("shape the link to %v up and %v down: the kernel reports %v and %v",
			want.Up, want.Down, state.Up, state.Down)
	}
	return nil
}

// shape changes a rate in place where it can, so that waiting packets and the counters stay.
func (d *direction) shape(device netlink.Link, rate topologies.Rate, link topologies.Link, urgent Ports) error {
	d.cancelRelease()
	*d = direction{device: device, allowed: d.allowed}
	old, err := queues(device)
	if err != nil {
		return err
	}
	netem, bucket := netemFor(device, link), bucketFor(device, rate)
	if old.root != nil && (rate == 0 || !sameNetem(old.netem, netem) || bucket.mayStrand(old.bucket)) {
		if err := netlink.QdiscDel(old.root); err != nil {
			return err
		}
		old = qdiscs{}
	}
	if rate == 0 {
		return nil
	}
	if netem != nil && old.netem == nil {
		if err := impair(device, link); err != nil {
			return err
		}
	}
	bucket.underNetem = netem != nil
	if err := bucket.set(); err != nil {
		return needs("sch_tbf", err)
	}
	d.start(bucket, old.bucket)
	switch {
	case old.bucket == nil:
		return prioritise(device, urgent)
	case old.bucket.Statistics.Queue.Backlog > 0:
		return wake(device)
	}
	return nil
}

func byName(name string) (netlink.Link, error) {
	device, err := netlink.LinkByName(name)
	if err != nil {
		return nil, fmt.Errorf("find %s: %w", name, err)
	}
	return device, nil
}
