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
// A source's first byte queues behind a window of each other transfer on its
// two links. With three others on a 15 Mbit/s link, that is up to 39 ms. The
// request for it queues likewise, behind the transfers that go the other way.
// Each later window, and the acknowledgement that asks for it, does the same.
// In a silence longer than both, the host held up the source, the reader or the link.
type transfers struct {
	// slowest holds each node's link, at the lowest real rates that it has in the run.
	slowest []topologies.Link
	// active counts the transfers that may be in progress, by node.
	active []traffic
	// open holds a transfer for each input of each task that is fetching.
	open map[core.TaskID][]transfer
}

// traffic is how many transfers leave and enter a node.
type traffic struct{ sending, receiving int }

func (t traffic) atLeast(other traffic) traffic {
	return traffic{max(t.sending, other.sending), max(t.receiving, other.receiving)}
}

type transfer struct {
	from, to core.NodeID
	// The most traffic that there has been at each end, itself included.
	atSource, atReader traffic
}

// newTransfers takes the topology as it was slowed down, and the events as they were planned.
func newTransfers(topology topologies.Topology, events []workloads.Event, slowMotion float64) transfers {
	t := transfers{active: make([]traffic, len(topology.Nodes)), open: map[core.TaskID][]transfer{}}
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
	if t.count(l, +1) == 0 {
		return
	}
	for _, input := range l.Inputs {
		t.open[l.Task] = append(t.open[l.Task], transfer{from: input.From, to: l.Node})
	}
	for _, ofTask := range t.open {
		for i := range ofTask {
			each := &ofTask[i]
			each.atSource = each.atSource.atLeast(t.active[each.from])
			each.atReader = each.atReader.atLeast(t.active[each.to])
		}
	}
}

// count adds a task's transfers to the active ones, or takes them off, and returns how many it has at once.
// A reducer has only a few, but they may be from any of its sources.
func (t *transfers) count(l core.Launch, sign int) (atOnce int) {
	for _, input := range l.Inputs {
		if input.From != l.Node {
			t.active[input.From].sending += sign
		}
	}
	atOnce = fetchesAtOnce(l)
	t.active[l.Node].receiving += sign * atOnce
	return atOnce
}

func fetchesAtOnce(l core.Launch) (remote int) {
	for _, input := range l.Inputs {
		if input.From != l.Node {
			remote++
		}
	}
	return min(remote, core.ParallelFetches)
}

// end returns, for each of a task's inputs, the longest that the links can have kept it
// silent. It returns nil if the task crossed no link, or has been ended already.
func (t *transfers) end(l core.Launch) (explained []time.Duration) {
	ended, open := t.open[l.Task]
	if !open {
		return nil
	}
	delete(t.open, l.Task)
	t.count(l, -1)
	for _, each := range ended {
		explained = append(explained, t.longestWait(each))
	}
	return explained
}

func (t *transfers) longestWait(tr transfer) time.Duration {
	const (
		unbounded      = math.MaxInt64
		handshakeBytes = 1514 // the packets that open a connection, and a frame that they wait for
	)
	if tr.from == tr.to || t.mayPause(tr.from) || t.mayPause(tr.to) {
		return unbounded
	}
	source, reader := t.slowest[tr.from], t.slowest[tr.to]
	request := timeToSend(tr.atReader.sending*windowBytes, reader.Up) +
		timeToSend(tr.atSource.receiving*windowBytes, source.Down)
	answer := timeToSend((tr.atSource.sending-1)*windowBytes+handshakeBytes, source.Up) +
		timeToSend((tr.atReader.receiving-1)*windowBytes+handshakeBytes, reader.Down)
	return request + answer
}

func timeToSend(bytes int, rate topologies.Rate) time.Duration {
	return time.Duration(float64(bytes) / float64(rate) * float64(time.Second))
}

// stall is how long a task's fetch was held up by silences longer than the links
// explain. Transfers that run side by side overlap their waits, and those that take turns add them.
func stall(l core.Launch, silences, explained []time.Duration) time.Duration {
	if explained == nil {
		return 0
	}
	var longest, sum time.Duration
	for i, wait := range silences {
		late := max(0, wait-explained[i])
		longest = max(longest, late)
		sum += late
	}
	return max(longest, sum/time.Duration(fetchesAtOnce(l)))
}

func (t *transfers) mayPause(node core.NodeID) bool {
	return min(t.slowest[node].Up, t.slowest[node].Down) <= topologies.Paused
}

// lookUpMayPause reports whether a node's calls to the NameNode cross a link that the scenario pauses.
func (t *transfers) lookUpMayPause(node core.NodeID) bool {
	return node != topologies.Master && (t.mayPause(node) || t.mayPause(topologies.Master))
}
