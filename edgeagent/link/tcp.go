//go:build linux

package link

import (
	"fmt"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"
)

// windowSegments is the most that a connection may have in flight. Connections
// with equal windows share a queue equally, as the paper assumes, and keep it
// short. Left to grow, the oldest fill it and a new one starves for several
// round trips, by an amount that depends on the scale and on the host's TCP.
const windowSegments = 16

// TuneTCP fixes how connections across the link share it. The settings go on
// the route, since a container may not change the sysctls.
//
// The kernel copies the window into its record of a peer when the first
// connection with that peer closes. So this must come before any connection,
// and that first one is not limited.
//
// A path with delay needs a window that grows to fill it, which freeWindows leaves it.
func TuneTCP(freeWindows bool) error {
	device, err := netlink.LinkByName(outward)
	if err != nil {
		return fmt.Errorf("find %s: %w", outward, err)
	}
	routes, err := netlink.RouteList(device, netlink.FAMILY_V4)
	if err != nil {
		return fmt.Errorf("list routes: %w", err)
	}
	for _, route := range routes {
		if route.Scope != netlink.SCOPE_LINK {
			continue
		}
		if err := replaceRoute(route, freeWindows); err != nil {
			return fmt.Errorf("set the TCP window on route %v: %w", route.Dst, err)
		}
	}
	return nil
}

// replaceRoute builds the message itself, because netlink.Route cannot lock a window.
func replaceRoute(route netlink.Route, freeWindows bool) error {
	prefix, _ := route.Dst.Mask.Size()
	header := nl.NewRtMsg()
	header.Family, header.Dst_len, header.Scope = unix.AF_INET, uint8(prefix), unix.RT_SCOPE_LINK

	metrics := nl.NewRtAttr(unix.RTA_METRICS, nil)
	if !freeWindows {
		metrics.AddRtAttr(unix.RTAX_CWND, nl.Uint32Attr(windowSegments))
		metrics.AddRtAttr(unix.RTAX_LOCK, nl.Uint32Attr(1<<unix.RTAX_CWND))
	}
	metrics.AddRtAttr(unix.RTAX_INITCWND, nl.Uint32Attr(windowSegments))
	metrics.AddRtAttr(unix.RTAX_QUICKACK, nl.Uint32Attr(1))          // a small window cannot afford a delayed acknowledgement
	metrics.AddRtAttr(unix.RTAX_CC_ALGO, nl.ZeroTerminated("cubic")) // BBR would pace each connection by its own guess

	request := nl.NewNetlinkRequest(unix.RTM_NEWROUTE, unix.NLM_F_REPLACE|unix.NLM_F_ACK)
	request.AddData(header)
	request.AddData(nl.NewRtAttr(unix.RTA_DST, route.Dst.IP.To4()))
	request.AddData(nl.NewRtAttr(unix.RTA_OIF, nl.Uint32Attr(uint32(route.LinkIndex))))
	request.AddData(metrics)
	_, err := request.Execute(unix.NETLINK_ROUTE, 0)
	return err
}
