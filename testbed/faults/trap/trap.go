// Package trap is what the fault tests and their agent say to each other. The
// calls are the methods of trapagent's Node.
package trap

// Trap lies in wait on a node's HDFS connections, and springs once. It has one
// of Call, Read and Written.
type Trap struct {
	// Call is a method of the NameNode, of which the first Skip calls pass.
	Call string
	Skip int
	// Read and Written are how many bytes of a DataNode's connection pass.
	Read, Written int

	Effect Effect
}

// Effect is what a trap does as it springs.
type Effect int

const (
	// Hold stops the call or the bytes until they are released.
	Hold Effect = iota
	// HoldAnswer lets the NameNode carry the call out, and holds its answer.
	HoldAnswer
	// LoseAnswer then drops the answer, as if it was on its way when the connection died.
	LoseAnswer
	// Flip changes a bit of the block as it passes.
	Flip
	// Mark notes where in memory a byte of the block is read to.
	Mark
)

// Disk is what a node's disk holds.
type Disk struct {
	// Replicas counts the DataNode's block files, finished or not.
	Replicas int
	// Spills counts the agent's files of kept bytes.
	Spills int
}

// Nothing is the argument or result of a call to trapagent that has none.
type Nothing struct{}
