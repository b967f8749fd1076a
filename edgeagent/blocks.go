//go:build linux

package edgeagent

import (
	"fmt"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/store"
	"rundata/topologies"
)

// Put stores a block on this node.
func (a *Agent) Put(block api.Block, _ *api.Nothing) error {
	return a.hdfs.With(func(c *store.Client) error { return c.Put(block.Path, block.Data) })
}

// RemoveAll deletes a folder.
func (a *Agent) RemoveAll(path string, _ *api.Nothing) error {
	return a.hdfs.With(func(c *store.Client) error { return c.RemoveAll(path) })
}

// Locate gives the NameNode's view of where blocks are.
func (a *Agent) Locate(paths []string, nodes *[]string) error {
	for _, path := range paths {
		address, err := store.Locate(onPort(a.peers[topologies.Master], hadoop.WebPort), path)
		if err != nil {
			return err
		}
		*nodes = append(*nodes, a.nameOf(address))
	}
	return nil
}

// Validate moves a task's block here.
func (a *Agent) Validate(task int, refusal *string) error {
	a.mu.Lock()
	block, ok := a.kept[task]
	delete(a.kept, task)
	a.mu.Unlock()
	if !ok {
		return fmt.Errorf("task %d kept no block", task)
	}
	if err := a.hdfs.With(func(c *store.Client) error { return c.Adopt(block.Path, block.Data) }); err != nil {
		*refusal = err.Error()
	}
	return nil
}
