// Package shuffle keeps tasks' outputs on a node, serves parts of them to
// reducers on other nodes, and runs the node's own reducers.
//
// An output is a file of records, each a key and its count, ordered by the key's
// hash. So any partition is one range of the file, and is sent as it lies there.
// Outputs, fetched parts and whatever exceeds a reducer's memory are on disk, in
// files with no name, which go with the process however that ends.
//
// Start with [Node.Reduce].
package shuffle

import (
	"fmt"
	"io"
	"os"
	"sync"

	"rundata/workloads/wordcount"
)

// Config is what a [Node] needs to know.
type Config struct {
	// Name is the node's own, and Servers has the host:port of every other, by name.
	Name    string
	Servers map[string]string
	// Folder is where files go.
	Folder string
	// TableBytes is the size at which a reducer's table of keys spills to disk.
	TableBytes int
	// Argv is the process that runs a reducer's command.
	Argv func(command string) []string
}

// Node is one node's side of the shuffle. Its methods may overlap.
type Node struct {
	config Config

	mu      sync.Mutex
	outputs map[int64]*output // by task
}

// NewNode returns a node that has no outputs.
func NewNode(config Config) *Node { return &Node{config: config, outputs: map[int64]*output{}} }

// Keep makes the counts a task's output, in place of any earlier one, and returns its size.
func (n *Node) Keep(task int64, hashSeed uint64, counts *wordcount.Counter) (bytes int64, _ error) {
	sorter := sorters.Get().(*sorter)
	defer sorters.Put(sorter)
	order := byHash(hashSeed)
	if err := sorter.sort(counts.Each, order); err != nil {
		return 0, fmt.Errorf("keep the output: %w", err)
	}
	return n.keep(task, order, sorter.each)
}

// keep takes records that are in the given order.
func (n *Node) keep(task int64, order order, records func(visit func(record) error) error) (bytes int64, _ error) {
	kept, err := writeOutput(n.config.Folder, order, records)
	if err != nil {
		return 0, fmt.Errorf("keep the output: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.drop(task)
	n.outputs[task] = kept
	return kept.size, nil
}

// Drop deletes those of the tasks' outputs that the node has. Whoever is reading one gets an error.
func (n *Node) Drop(tasks []int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, task := range tasks {
		n.drop(task)
	}
}

// DropAll deletes every output.
func (n *Node) DropAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for task := range n.outputs {
		n.drop(task)
	}
}

func (n *Node) drop(task int64) {
	if kept := n.outputs[task]; kept != nil {
		kept.file.Close()
		delete(n.outputs, task)
	}
}

// part returns one partition of some outputs, end to end, and its size.
func (n *Node) part(tasks []int64, from, to float64) (_ io.Reader, size int64, _ error) {
	if isRange := 0 <= from && from <= to && to <= 1; !isRange {
		return nil, 0, fmt.Errorf("the partition from %v to %v is not a range within 0 to 1", from, to)
	}
	sections := make([]io.Reader, len(tasks))
	for i, task := range tasks {
		n.mu.Lock()
		kept := n.outputs[task]
		n.mu.Unlock()
		if kept == nil {
			return nil, 0, fmt.Errorf("there is no output of task %d", task)
		}
		section, err := kept.section(from, to)
		if err != nil {
			return nil, 0, fmt.Errorf("read the output of task %d: %w", task, err)
		}
		sections[i] = section
		size += section.Size()
	}
	return io.MultiReader(sections...), size, nil
}

func namelessFile(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // at worst it takes room until the container goes
	return file, nil
}
