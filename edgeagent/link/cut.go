//go:build linux

package link

import (
	"errors"
	"fmt"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// cutPriority puts a cut before every other filter.
const cutPriority = 1

// Cut silently loses every IP packet in both directions, or stops doing so.
// Lost packets reach no queue and no counter; those queued already still pass.
func Cut(cut bool) error {
	device, err := byName(outward)
	if err != nil {
		return err
	}
	if _, err := inwardDevice(device); err != nil { // for the hooks that come with it
		return err
	}
	// Many kernels lack the action that drops. The loopback device does as
	// well: it discards frames that are addressed to another.
	const loopback = 1
	for _, hook := range []uint32{netlink.HANDLE_MIN_INGRESS, netlink.HANDLE_MIN_EGRESS} {
		attrs := netlink.FilterAttrs{LinkIndex: device.Attrs().Index, Parent: hook, Priority: cutPriority, Protocol: unix.ETH_P_IP}
		if cut {
			err = netlink.FilterAdd(&netlink.U32{FilterAttrs: attrs, Actions: []netlink.Action{netlink.NewMirredAction(loopback)}})
		} else if err = netlink.FilterDel(&netlink.U32{FilterAttrs: attrs}); errors.Is(err, unix.ENOENT) {
			err = nil // it was not cut
		}
		if err != nil {
			return fmt.Errorf("cut or restore the link: %w", err)
		}
	}
	return nil
}
