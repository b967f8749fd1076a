package policy

// Update is what the host sends with each call: only what changed since the
// last one, so that a call costs the same in a cluster of any size.
type Update struct {
	Now float64
	// Nodes replace those with the same index. The first update holds them all.
	Nodes []NodeUpdate
	// Tasks are unplaced tasks that are new, offered again or changed, in order of ID.
	Tasks []Task
	// Withdrawn holds the IDs of unplaced tasks that no longer need a place.
	Withdrawn []int
	Arrivals  []Arrival
}

// NodeUpdate is the present state of one node.
type NodeUpdate struct {
	Index int
	Node  Node
}
