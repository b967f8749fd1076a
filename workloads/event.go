package workloads

import "rundata/topologies"

// Event is a change to the cluster at a set time.
type Event struct {
	// At is the full-scale seconds since the run began.
	At   float64
	Kind EventKind
	// Node is an index into the topology's Nodes, for every kind but [SwapPolicy].
	Node int

	// Up and Down are the link's rates after [SetRate].
	Up, Down topologies.Rate
	// Slowdown is the edge's after [Slow]. Tasks that are running keep their pace.
	Slowdown float64
	// Policy takes over at [SwapPolicy]. It is written as --policy takes it.
	Policy string
}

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
