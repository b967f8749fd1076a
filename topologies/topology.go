// Package topologies describes a cluster: one master, which plays the
// datacenter, and the edges around it. Start with [Topology] and [Load].
package topologies

// Master is the index of the master in [Topology.Nodes].
const Master = 0

// Topology is a cluster with every default filled in.
type Topology struct {
	Name string
	// Nodes holds the master and then the edges, in the file's order.
	Nodes []Node
}

// Node is one machine and its link to all the others.
type Node struct {
	Name string
	Rack string
	// Cores is the number of tasks that the node runs at once.
	Cores  int
	Memory Size
	// Slowdown (γ) is how many times longer a task takes here than on the master.
	Slowdown float64
	// Link is the rate in each direction, packet headers included.
	Link Rate
}

// Edges returns every node but the master.
func (t Topology) Edges() []Node { return t.Nodes[Master+1:] }
