//go:build linux

package link

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vishvananda/netlink"

	"rundata/topologies"
)

// inNamespace reports whether this is the copy of the test that has a network
// namespace of its own. If not, it runs that copy.
func inNamespace(t *testing.T) bool {
	t.Helper()
	const marker = "RUNDATA_TEST_IN_NAMESPACE"
	if os.Getenv(marker) != "" {
		return true
	}
	if testing.Short() || os.Geteuid() != 0 {
		t.Skip("needs root, and a few seconds")
	}
	test := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	test.Env = append(os.Environ(), marker+"=1")
	test.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	output, err := test.CombinedOutput()
	require.NoError(t, err, string(output))
	t.Log(string(output))
	return false
}

// flood makes the outward device, with nothing at its other end, and keeps its queue full.
func flood(t *testing.T) netlink.Link {
	t.Helper()
	attrs := netlink.NewLinkAttrs()
	attrs.Name = outward
	device := netlink.NewVeth(attrs)
	device.PeerName = "nowhere"
	address, err := netlink.ParseAddr("192.0.2.1/24")
	require.NoError(t, err)
	nobody := &net.UDPAddr{IP: net.IPv4(192, 0, 2, 2), Port: 9}
	require.NoError(t, netlink.LinkAdd(device))
	require.NoError(t, netlink.AddrAdd(device, address))
	require.NoError(t, netlink.LinkSetUp(device))
	require.NoError(t, netlink.LinkSetUp(&netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: device.PeerName}}))
	require.NoError(t, netlink.NeighAdd(&netlink.Neigh{
		LinkIndex: device.Index, IP: nobody.IP, HardwareAddr: net.HardwareAddr{2, 0, 0, 0, 0, 2}, State: netlink.NUD_PERMANENT,
	}))
	require.NoError(t, Shape(topologies.Symmetric(50*topologies.Mbit), 8020))

	conn, err := net.DialUDP("udp4", nil, nobody)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	go func() {
		for packet, err := make([]byte, 1400), error(nil); err == nil; {
			_, err = conn.Write(packet)
		}
	}()
	return device
}

func TestWatchTellsAFullLinkFromOneHeldBack(t *testing.T) {
	if !inNamespace(t) {
		return
	}
	device := flood(t)
	watch := func() float64 {
		stop := make(chan struct{})
		time.AfterFunc((minBusyIntervals+8)*watchInterval, func() { close(stop) })
		reached, err := Watch(stop)
		require.NoError(t, err)
		return reached
	}
	assert.InDelta(t, 1, watch(), 0.05)

	require.NoError(t, netlink.ClassChange(netlink.NewHtbClass(
		netlink.ClassAttrs{LinkIndex: device.Attrs().Index, Handle: bulkClass, Parent: sorterHandle},
		netlink.HtbClassAttrs{Rate: 30e6, Buffer: 15_000, Cbuffer: 15_000})))
	assert.InDelta(t, 0.6, watch(), 0.05)
}
