//go:build linux

// Package link shapes a container's network interface in both directions.
//
// Each direction is a token bucket (tbf) over two queues, so that connection
// set-up, acknowledgements and NameNode calls pass waiting block data. Incoming
// packets are redirected through an ifb device, since only the sending side of
// a device has a queue. Delay and loss are netem, ahead of the bucket. Start with [Shape].
package link

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"rundata/topologies"
)

const (
	outward = "eth0"
	inward  = "ifb-in"

	// burstTime is the bucket's depth. Less loses time whenever the kernel's
	// timer is late; more gives every transfer a head start.
	burstTime = 4 * time.Millisecond
	// minBurst holds two frames. A bucket smaller than one passes nothing.
	minBurst = 2 * 1514
	// queueBytes is deep enough never to drop. A drop costs a retransmission
	// timeout, which does not shrink with the scale.
	queueBytes = 32 << 20
)

var (
	bucketHandle  = netlink.MakeHandle(1, 0)
	ingressHandle = netlink.MakeHandle(0xffff, 0)
)

// Shape limits both directions, or lifts the limits if want is zero, and
// checks what the kernel then reports. Traffic on urgentPort skips the queue.
func Shape(want topologies.Link, urgentPort uint16) error {
	out, in, err := devices()
	if err != nil {
		return err
	}
	for device, rate := range map[netlink.Link]topologies.Rate{out: want.Up, in: want.Down} {
		if err := limit(device, rate*topologies.Stretch(out.Attrs().MTU), want, urgentPort); err != nil {
			return fmt.Errorf("shape %s: %w", device.Attrs().Name, explain(err))
		}
	}
	state, err := Read()
	if err != nil {
		return err
	}
	if math.Abs(float64(state.Up-want.Up)) >= 1 || math.Abs(float64(state.Down-want.Down)) >= 1 {
		return fmt.Errorf("shape the link to %v up and %v down: the kernel reports %v and %v", want.Up, want.Down, state.Up, state.Down)
	}
	return nil
}

func explain(err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EOPNOTSUPP) {
		return fmt.Errorf("%w (the Docker host's kernel needs ifb, sch_tbf, sch_htb, sch_ingress, cls_u32 and act_mirred)", err)
	}
	return err
}

// devices returns the two devices to shape, redirecting incoming packets if that is not done yet.
func devices() (out, in netlink.Link, err error) {
	if out, err = netlink.LinkByName(outward); err != nil {
		return nil, nil, fmt.Errorf("find %s: %w", outward, err)
	}
	if in, err = netlink.LinkByName(inward); err == nil {
		return out, in, nil
	}
	attrs := netlink.NewLinkAttrs()
	attrs.Name = inward
	in = &netlink.Ifb{LinkAttrs: attrs}
	if err := redirect(out, in); err != nil {
		return nil, nil, fmt.Errorf("redirect incoming packets: %w", explain(err))
	}
	return out, in, nil
}

func redirect(from, to netlink.Link) error {
	if err := netlink.LinkAdd(to); err != nil {
		return err
	}
	if err := netlink.LinkSetUp(to); err != nil {
		return err
	}
	index := from.Attrs().Index
	ingress := &netlink.Clsact{QdiscAttrs: netlink.QdiscAttrs{LinkIndex: index, Handle: ingressHandle, Parent: netlink.HANDLE_CLSACT}}
	if err := netlink.QdiscAdd(ingress); err != nil {
		return err
	}
	return netlink.FilterAdd(&netlink.U32{
		FilterAttrs: netlink.FilterAttrs{LinkIndex: index, Parent: netlink.HANDLE_MIN_INGRESS, Priority: cutPriority + 1, Protocol: unix.ETH_P_IP},
		Actions:     []netlink.Action{netlink.NewMirredAction(to.Attrs().Index)},
	})
}

// limit changes a rate in place, so that waiting packets and the counters stay.
func limit(device netlink.Link, rate topologies.Rate, link topologies.Link, urgentPort uint16) error {
	old, err := queues(device)
	if err != nil {
		return err
	}
	netem, parent := netemFor(device, link), uint32(netlink.HANDLE_ROOT)
	if old.root != nil && (rate == 0 || !sameNetem(old.netem, netem)) {
		if err := netlink.QdiscDel(old.root); err != nil {
			return err
		}
		old = qdiscs{}
	}
	if rate == 0 {
		return nil
	}
	if netem != nil {
		if parent = underNetem; old.netem == nil {
			if err := impair(device, link); err != nil {
				return err
			}
		}
	}
	bytesPerSecond := uint64(math.Round(float64(rate)))
	burst := max(minBurst, uint32(float64(rate)*burstTime.Seconds()))
	err = netlink.QdiscReplace(&netlink.Tbf{
		QdiscAttrs: netlink.QdiscAttrs{LinkIndex: device.Attrs().Index, Handle: bucketHandle, Parent: parent},
		Rate:       bytesPerSecond,
		Buffer:     netlink.Xmittime(bytesPerSecond, burst),
		Limit:      queueBytes,
	})
	if err != nil || old.bucket != nil {
		return err
	}
	return prioritise(device, urgentPort)
}
