//go:build linux

package link

import (
	"fmt"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

var (
	sorterHandle = netlink.MakeHandle(2, 0)
	urgentClass  = netlink.MakeHandle(2, 1)
	bulkClass    = netlink.MakeHandle(2, 2)
)

// Ports are the servers whose small messages must not wait behind data.
type Ports struct {
	// Calls are urgent in both directions.
	Calls []uint16
	// Requests is urgent only towards the server, whose answers are data.
	Requests uint16
}

// prioritise puts two queues under the bucket. They are htb classes with no
// limit of their own, because more kernels have htb than prio.
func prioritise(device netlink.Link, urgent Ports) error {
	index := device.Attrs().Index
	// A class's queue takes its length, in packets, from the device.
	if err := netlink.LinkSetTxQLen(device, queueBytes/1514); err != nil {
		return fmt.Errorf("set the queue length: %w", err)
	}
	sorter := netlink.NewHtb(netlink.QdiscAttrs{LinkIndex: index, Handle: sorterHandle, Parent: netlink.MakeHandle(1, 1)})
	sorter.Defcls = bulkClass & 0xffff
	if err := netlink.QdiscAdd(sorter); err != nil {
		return needs("sch_htb", err)
	}
	const unlimited = 30e9 // bits a second
	for priority, handle := range []uint32{urgentClass, bulkClass} {
		class := netlink.NewHtbClass(
			netlink.ClassAttrs{LinkIndex: index, Handle: handle, Parent: sorterHandle},
			netlink.HtbClassAttrs{Rate: unlimited, Buffer: 16 << 20, Cbuffer: 16 << 20, Prio: uint32(priority), Quantum: 1514})
		if err := netlink.ClassAdd(class); err != nil {
			return fmt.Errorf("add an htb class: %w", err)
		}
	}
	for _, keys := range urgentPackets(urgent) {
		err := netlink.FilterAdd(&netlink.U32{
			FilterAttrs: netlink.FilterAttrs{LinkIndex: index, Parent: sorterHandle, Priority: 1, Protocol: unix.ETH_P_IP},
			ClassId:     urgentClass,
			Sel:         &netlink.TcU32Sel{Flags: netlink.TC_U32_TERMINAL, Keys: keys},
		})
		if err != nil {
			return needs("cls_u32", err)
		}
	}
	return nil
}

// urgentPackets matches 32-bit words of TCP over IPv4. No packet with block data
// may match, however small: TCP takes overtaking for loss, and sends again.
func urgentPackets(ports Ports) [][]netlink.TcU32Key {
	const (
		lengthWord, portsWord, flagsWord = 0, 20, 32
		syn, ack, allFlags               = 0x02 << 16, 0x10 << 16, 0xff << 16
		headersOnly                      = 52 // IP and TCP, with timestamps
	)
	matches := [][]netlink.TcU32Key{
		{{Off: portsWord, Mask: 0xffff, Val: uint32(ports.Requests)}},
		{{Off: flagsWord, Mask: syn, Val: syn}},
		{{Off: lengthWord, Mask: 0xffff, Val: headersOnly}, {Off: flagsWord, Mask: allFlags, Val: ack}},
	}
	for _, port := range ports.Calls {
		matches = append(matches,
			[]netlink.TcU32Key{{Off: portsWord, Mask: 0xffff, Val: uint32(port)}},
			[]netlink.TcU32Key{{Off: portsWord, Mask: 0xffff << 16, Val: uint32(port) << 16}})
	}
	return matches
}
