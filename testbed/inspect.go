package testbed

import (
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"

	"rundata/edgeagent/api"
	"rundata/topologies"
)

// NodeStatus is a node as it was asked for and as the kernel has it.
type NodeStatus struct {
	topologies.Node
	api.Status
	// RunsOn is the name of its host, or empty for the current engine.
	RunsOn      string
	Running     bool
	Address     string
	MemoryInUse topologies.Size
}

// Status describes every node, or none if no cluster is up. It works
// during a run, at the cost of starting a process on every node. If a host is
// lost, it returns the others' nodes with the error.
func (t *Testbed) Status(ctx context.Context) ([]NodeStatus, error) {
	members, unlisted := t.members(ctx)
	nodes := make([]NodeStatus, len(members))
	group, ctx := errgroup.WithContext(ctx)
	for i, m := range members {
		nodes[i] = NodeStatus{Node: m.Node, RunsOn: m.host.Name, Running: m.container.Running, Address: m.container.Address}
		if m.container.Running {
			group.Go(func() error { return t.inspect(ctx, m, &nodes[i]) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return nodes, unlisted
}

func (t *Testbed) inspect(ctx context.Context, m member, node *NodeStatus) error {
	inUse, err := t.engineOf(m).MemoryInUse(ctx, m.container.ID)
	if err != nil {
		return fmt.Errorf("%s: %w", m.Node.Name, err)
	}
	node.MemoryInUse = topologies.Size(inUse)
	agent, err := t.dial(ctx, m)
	if err != nil {
		return err
	}
	defer agent.Close()
	node.Status, err = agent.Status(ctx)
	return err
}

// Exec runs a command on a node and returns its exit status.
func (t *Testbed) Exec(ctx context.Context, node string, command []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	members, err := t.members(ctx)
	var names []string
	for _, m := range members {
		if m.Node.Name == node {
			var status int
			err := guard(ctx, []*host{m.host}, func(ctx context.Context) (err error) {
				status, err = t.engineOf(m).Exec(ctx, m.container.ID, command, stdin, stdout, stderr)
				return err
			})
			return status, err
		}
		names = append(names, m.Node.Name)
	}
	if err != nil {
		return 0, err
	}
	if len(members) == 0 {
		return 0, fmt.Errorf("cluster %s is not up; `rundata up` starts it", t.name)
	}
	return 0, MismatchError{fmt.Errorf("cluster %s has no node %q; its nodes are %s", t.name, node, strings.Join(names, ", "))}
}
