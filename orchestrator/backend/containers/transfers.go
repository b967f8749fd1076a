package containers

import (
	"math"
	"time"

	"rundata/orchestrator/core"
	"rundata/topologies"
	"rundata/workloads"
)

// windowBytes is the most that one connection has in a link's queue: 16 full frames.
const windowBytes = 16 * 1514

// transfers tells a wait that the links explain from one that the host caused.
//
// A DataNode's first byte queues behind a window of each other transfer on its
// two links. With three others on a 15 Mbit/s link, that is up to 39 ms. If it
// takes longer than that, the DataNode was waiting for a core.
type transfers struct {
	// slowest holds each node's link, at the lowest real rates that it has in the run.
	slowest []topologies.Link
	// sending and receiving count the transfers in progress, by node.
	sending, receiving []int
	open               map[core.TaskID]*transfer
}

type transfer struct {
	from, to core.NodeID
	// The most transfers that there have been on each of its links, itself included.
	mostSending, mostReceiving int
}

// newTransfers takes the topology as it was slowed down, and the events as they were planned.
func newTransfers(topology topologies.Topology, events []workloads.Event, slowMotion float64) transfers {
	nodes := len(topology.Nodes)
	t := transfers{sending: make([]int, nodes), receiving: make([]int, nodes), open: map[core.TaskID]*transfer{}}
	for _, node := range topology.Nodes {
		t.slowest = append(t.slowest, node.Link)
	}
	for _, e := range events {
		if e.Kind == workloads.SetRate {
			link := &t.slowest[e.Node]
			link.Up = min(link.Up, e.Up/topologies.Rate(slowMotion))
			link.Down = min(link.Down, e.Down/topologies.Rate(slowMotion))
		}
	}
	return t
}

func (t *transfers) begin(l core.Launch) {
	if l.Source() == l.Node {
		return
	}
	t.sending[l.Source()]++
	t.receiving[l.Node]++
	t.open[l.Task] = &transfer{from: l.Source(), to: l.Node}
	for _, each := range t.open {
		each.mostSending = max(each.mostSending, t.sending[each.from])
		each.mostReceiving = max(each.mostReceiving, t.receiving[each.to])
	}
}

// end returns the longest that the links can have kept the task's first byte
// waiting. That has no bound if a link may pause, or if the task crossed none.
func (t *transfers) end(l core.Launch) time.Duration {
	const unbounded = math.MaxInt64
	ended := t.open[l.Task]
	if ended == nil {
		return unbounded
	}
	delete(t.open, l.Task)
	t.sending[ended.from]--
	t.receiving[ended.to]--
	if t.mayPause(ended.from) || t.mayPause(ended.to) {
		return unbounded
	}
	return queueing(ended.mostSending-1, t.slowest[ended.from].Up) + queueing(ended.mostReceiving-1, t.slowest[ended.to].Down)
}

func queueing(others int, rate topologies.Rate) time.Duration {
	const handshakeBytes = 1514 // the packets that open a connection, and a frame that they wait for
	return time.Duration(float64(others*windowBytes+handshakeBytes) / float64(rate) * float64(time.Second))
}

func (t *transfers) mayPause(node core.NodeID) bool {
	return min(t.slowest[node].Up, t.slowest[node].Down) <= topologies.Paused
}

// lookUpMayPause reports whether a node's calls to the NameNode cross a link that the scenario pauses.
func (t *transfers) lookUpMayPause(node core.NodeID) bool {
	return node != topologies.Master && (t.mayPause(node) || t.mayPause(topologies.Master))
}
