package workloads

import (
	"math"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"rundata/topologies"
)

// Event is a change to the cluster at a set time.
type Event struct {
	// At is the full-scale seconds since the run began.
	At   float64   `json:"at_s"`
	Kind EventKind `json:"kind"`
	// Node is an index into the topology's Nodes, for every kind but [SwapPolicy].
	Node int `json:"node"`

	// Up and Down are the link's rates after [SetRate].
	Up   topologies.Rate `json:"up_bytes_per_s,omitempty"`
	Down topologies.Rate `json:"down_bytes_per_s,omitempty"`
	// Traced marks the steps of a rate trace after its first. A run need not last until they come.
	Traced bool `json:"-"`
	// Slowdown is the edge's after [Slow]. Tasks that are running keep their pace.
	Slowdown float64 `json:"slowdown,omitempty"`
	// Policy takes over at [SwapPolicy]. It is written as --policy takes it.
	Policy string `json:"policy,omitempty"`
	// Set is the index of the data set that [AddData] adds so many Blocks to.
	Set    int `json:"set,omitempty"`
	Blocks int `json:"blocks,omitempty"`
}

func (e Event) time() time.Duration { return time.Duration(math.Round(e.At * float64(time.Second))) }

// EventKind says what an [Event] does.
type EventKind string

const (
	// SetRate changes a link's rates.
	SetRate EventKind = "rate"
	// Cut stops all traffic on an edge's link, until Restore.
	Cut EventKind = "cut"
	// Restore undoes Cut.
	Restore EventKind = "restore"
	// Slow changes an edge's slowdown.
	Slow EventKind = "slow"
	// Kill ends every process on an edge. Its disk survives, for Restart.
	Kill EventKind = "kill"
	// Restart boots an edge that was killed.
	Restart EventKind = "restart"
	// AddData adds blocks to a data set, on one edge.
	AddData EventKind = "add"
	// SwapPolicy hands the cluster to another policy.
	SwapPolicy EventKind = "policy"
)

// eventEntries gives each event a line. A rate trace's are among them, so its file is not needed again.
func (s Scenario) eventEntries() (list []*yaml.Node) {
	const subject = 3 // at, its time, the verb, and this
	for _, e := range s.Events {
		node := s.Topology.Nodes[e.Node].Name
		pairs := []string{"at", e.time().String()}
		switch e.Kind {
		case SetRate:
			pairs = append(pairs, "link", node, "up", e.Up.String(), "down", e.Down.String())
			if e.Traced {
				pairs = append(pairs, "traced", "true")
			}
		case Slow:
			pairs = append(pairs, "slow", node, "slowdown", strconv.FormatFloat(e.Slowdown, 'f', -1, 64))
		case AddData:
			pairs = append(pairs, "add", node, "set", DataSetName(e.Set), "blocks", strconv.Itoa(e.Blocks))
		case SwapPolicy:
			pairs = append(pairs, "policy", e.Policy)
		default:
			pairs = append(pairs, string(e.Kind), node)
		}
		entry := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		for i, text := range pairs {
			scalar := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
			if i == subject {
				scalar.Tag = "!!str" // so that a name such as null is quoted
			}
			entry.Content = append(entry.Content, scalar)
		}
		list = append(list, entry)
	}
	return list
}
