package policy

// ReducerPlacer is a [Policy] that places reducers too. Any other is never shown
// one, nor the arrival or end of their stage, and the scenario's rule places them.
type ReducerPlacer interface {
	// PlacesReducers is asked once, before the run.
	PlacesReducers() bool
}

// Reducer is a task that fetches its part of what earlier stages put out, and
// then computes. Place it as any task, by its ID.
type Reducer struct {
	// ID is unique among tasks and reducers. A job has only the one kind or the other.
	ID  int
	Job int
	// Estimate is the time that it computes on a datacenter core, after fetching.
	Estimate float64
	// Inputs has an entry for each node that holds some of its part, in order of node.
	Inputs []Input
}

// Input is the bytes that a reducer reads from one node.
type Input struct {
	Node  int
	Bytes int64
}

// Bytes is the size of the reducer's whole input.
func (r *Reducer) Bytes() (bytes int64) {
	for _, input := range r.Inputs {
		bytes += input.Bytes
	}
	return bytes
}

// BytesAt is how much of its input lies on the node, and is not fetched if it runs there.
func (r *Reducer) BytesAt(node int) int64 {
	for _, input := range r.Inputs {
		if input.Node == node {
			return input.Bytes
		}
	}
	return 0
}
