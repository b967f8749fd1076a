package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"rundata/edgeagent/api"
	"rundata/testbed/engine"
	"rundata/topologies"
)

// create brings a cluster up, and removes what it made if any step fails.
func (t *Testbed) create(ctx context.Context, topology topologies.Topology, standing bool) (_ *Cluster, err error) {
	host, err := t.docker.Host(ctx)
	if err != nil {
		return nil, err
	}
	if err := suits(host, topology); err != nil {
		return nil, err
	}
	tag, err := t.ensureImage(ctx)
	if err != nil {
		return nil, err
	}

	if node, impaired := topology.Impaired(); impaired { // not every kernel can
		if err := t.tryLimits(ctx, node, tag); err != nil {
			return nil, err
		}
	}

	t.phase(fmt.Sprintf("Starting %d containers", len(topology.Nodes)))
	if err := t.createNetwork(ctx); err != nil {
		return nil, err
	}
	c := &Cluster{testbed: t, Agents: make([]*api.Client, len(topology.Nodes))}
	for i, node := range topology.Nodes {
		c.members = append(c.members, member{Topology: topology.Name, Index: i, Nodes: len(topology.Nodes), Node: node, Image: tag, Standing: standing})
	}
	defer func() {
		if err != nil {
			c.members[topologies.Master].Standing = false
			err = errors.Join(err, c.Close(ctx))
		}
	}()
	if err := c.startContainers(ctx); err != nil {
		return nil, err
	}

	// Limits come last: a JVM that starts under a quota takes minutes.
	t.phase("Starting and warming HDFS")
	if err := c.boot(ctx); err != nil {
		return nil, err
	}
	if err := c.Configure(ctx, topology, DefaultSpeed); err != nil {
		return nil, err
	}
	return c, c.Agents[topologies.Master].MarkReady(ctx)
}

func (t *Testbed) network() string { return "rundata." + t.name }

// createNetwork, like every call that makes something, is not interrupted: the
// engine would finish it all the same, perhaps after the clean-up.
func (t *Testbed) createNetwork(ctx context.Context) error {
	return t.docker.CreateNetwork(context.WithoutCancel(ctx), t.network(), map[string]string{clusterLabel: t.name})
}

// startContainers claims the master first, so that another command can soon
// tell this cluster from a dead one.
func (c *Cluster) startContainers(ctx context.Context) error {
	if err := c.startContainer(ctx, topologies.Master); err != nil {
		return err
	}
	if claimed, err := c.Agents[topologies.Master].Claim(ctx); err != nil {
		return err
	} else if !claimed {
		return c.testbed.inUse()
	}
	turns := make(chan struct{}, 4)
	return c.Each(ctx, func(ctx context.Context, node int, _ *api.Client) error {
		turns <- struct{}{}
		defer func() { <-turns }()
		if node == topologies.Master || ctx.Err() != nil {
			return ctx.Err()
		}
		return c.startContainer(ctx, node)
	})
}

func (c *Cluster) startContainer(ctx context.Context, node int) error {
	t, m := c.testbed, &c.members[node]
	label, err := json.Marshal(m)
	if err != nil {
		return err
	}
	m.container, err = t.docker.Run(context.WithoutCancel(ctx), engine.Spec{
		Name: t.network() + "." + m.Node.Name, Hostname: m.Node.Name, Image: m.Image, Network: t.network(),
		Labels: map[string]string{clusterLabel: t.name, memberLabel: string(label)},
		Memory: int64(m.Node.Memory),
	})
	if err != nil {
		return err
	}
	c.Agents[node], err = t.dial(ctx, *m)
	return err
}

func (c *Cluster) boot(ctx context.Context) error {
	var boot api.Boot
	_, boot.FreeWindows = labelled(c.members).Impaired()
	for _, m := range c.members {
		boot.Peers = append(boot.Peers, api.Peer{Name: m.Node.Name, Rack: m.Node.Rack, Address: m.container.Address})
	}
	if err := c.Each(ctx, func(ctx context.Context, _ int, agent *api.Client) error { return agent.Boot(ctx, boot) }); err != nil {
		return err
	}
	return c.Agents[topologies.Master].RemoveAll(ctx, api.WarmUpFolder)
}
