//go:build linux

package link

import (
	"fmt"

	"github.com/vishvananda/netlink"
)

// UseCongestionControl sets the algorithm of every connection that crosses the
// link, so that results do not depend on the host's default. It goes on the
// route, since a container may not change the sysctl.
func UseCongestionControl(name string) error {
	device, err := netlink.LinkByName(outward)
	if err != nil {
		return fmt.Errorf("find %s: %w", outward, err)
	}
	routes, err := netlink.RouteList(device, netlink.FAMILY_V4)
	if err != nil {
		return fmt.Errorf("list routes: %w", err)
	}
	for _, route := range routes {
		route.Congctl = name
		if err := netlink.RouteReplace(&route); err != nil {
			return fmt.Errorf("set TCP congestion control to %s: %w", name, err)
		}
	}
	return nil
}
