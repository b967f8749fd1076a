package core

import "rundata/workloads"

// ParallelFetches is how many nodes a reducer fetches from at once, as in Hadoop.
const ParallelFetches = 5

// Part says what a reducer reads.
type Part struct {
	workloads.Partition
	// Outputs lists the outputs that it has a part of. A node may hold others, from
	// attempts that were given up, and those must not be read.
	Outputs []Output
}

// Output is what a finished task left on its node.
type Output struct {
	Task TaskID
	Node NodeID
}
