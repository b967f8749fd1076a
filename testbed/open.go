package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"rundata/edgeagent/api"
	"rundata/testbed/image"
	"rundata/topologies"
)

// claimDelay is how long a command that is starting a cluster may take to claim it.
const claimDelay = 3 * time.Second

// MismatchError is the error for a request that the standing cluster rules out.
type MismatchError struct{ error }

// Up starts a cluster that stays until Down. It succeeds if the same one is up already.
func (t *Testbed) Up(ctx context.Context, topology topologies.Topology) error {
	c, err := t.find(ctx, topology)
	switch {
	case err != nil:
		return err
	case c == nil:
		if c, err = t.create(ctx, topology, true); err != nil {
			return err
		}
	case !slices.Equal(labelled(c.members).Nodes, topology.Nodes):
		c.disconnect()
		return MismatchError{fmt.Errorf("cluster %s is up with another topology; %s", t.name, t.tryDown())}
	}
	return c.Close(ctx)
}

// Open returns the standing cluster if there is one, and otherwise starts one
// that Close removes. The caller then sets its limits with Configure.
func (t *Testbed) Open(ctx context.Context, topology topologies.Topology) (*Cluster, error) {
	c, err := t.find(ctx, topology)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return t.create(ctx, topology, false)
	}
	if err := sameNodes(labelled(c.members), topology); err != nil {
		c.disconnect()
		return nil, MismatchError{fmt.Errorf("cluster %s is up and does not fit topology %s: %w; %s, or choose another --name", t.name, topology.Name, err, t.tryDown())}
	}
	c.topology.Hosts = topology.Hosts
	return c, nil
}

// find claims the standing cluster, wherever it is. If there is none, it leaves
// the topology's hosts in use and clear of whatever dead commands left.
func (t *Testbed) find(ctx context.Context, topology topologies.Topology) (c *Cluster, err error) {
	wanted := t.wanted(topology)
	noted, err := t.notedHosts()
	if err != nil {
		return nil, err
	}
	if noted != nil && !slices.Equal(noted, wanted) {
		t.use(ctx, noted)
		if c, err = t.standing(ctx); lostOf(t.hosts) != nil {
			return nil, fmt.Errorf("%w\ncluster %s was started there; %s from the other hosts", err, t.name, t.tryDown())
		} else if err != nil {
			return nil, err
		}
	}
	if c == nil {
		t.use(ctx, wanted)
		if c, err = t.standing(ctx); err != nil {
			return nil, err
		}
	}
	t.clearDeadProbe(ctx)
	if c == nil || len(wanted) == 0 {
		return c, nil
	}
	if have := c.members[topologies.Master].Hosts; len(have) > 0 && !within(have, wanted) || len(wanted) > 1 && !within(wanted, have) {
		c.disconnect()
		return nil, MismatchError{fmt.Errorf("cluster %s is up on other hosts than %s; %s, or choose another --name", t.name, list(wanted), t.tryDown())}
	}
	return c, nil
}

// StandingTopology returns the topology of the cluster that Up made, if there is one.
func (t *Testbed) StandingTopology(ctx context.Context) (_ topologies.Topology, found bool, _ error) {
	if lostOf(t.hosts) != nil {
		return topologies.Topology{}, false, nil //nolint:nilerr // Open will say so, if it needs that host
	}
	members, err := t.members(ctx)
	if err != nil || len(members) == 0 || !members[0].Standing || len(members) != members[0].Nodes {
		return topologies.Topology{}, false, err
	}
	return labelled(members), true, nil
}

// standing claims the cluster that Up made. If there is none it returns nil,
// having cleared away what a dead command left.
func (t *Testbed) standing(ctx context.Context) (*Cluster, error) {
	for attempt := range 2 {
		members, err := t.members(ctx)
		if err != nil {
			return nil, err
		}
		if networked, err := t.hasNetwork(ctx); err != nil {
			return nil, err
		} else if len(members) == 0 && !networked {
			return nil, t.forgetHosts()
		}
		var c *Cluster
		err = guard(ctx, t.hosts, func(ctx context.Context) (err error) {
			c, err = t.claim(ctx, members)
			return err
		})
		switch {
		case c != nil, err != nil && (attempt > 0 || ctx.Err() != nil):
			return c, err
		case attempt == 0:
			// Its owner may have only just started, or only just died, perhaps while removing it.
			time.Sleep(claimDelay)
		}
	}
	t.phase("Removing what an interrupted command left")
	return nil, t.remove(ctx)
}

func (t *Testbed) hasNetwork(ctx context.Context) (bool, error) {
	var found atomic.Bool
	err := eachHost(ctx, t.hosts, func(ctx context.Context, _ int, h *host) error {
		networks, err := h.docker.Networks(ctx, clusterLabel, t.name)
		if len(networks) > 0 {
			found.Store(true)
		}
		return err
	})
	return found.Load(), err
}

var errInUse = errors.New("in use by another rundata command")

func (t *Testbed) inUse() error {
	return fmt.Errorf("cluster %s is %w; wait for it, or choose another --name", t.name, errInUse)
}

// claim takes over a standing cluster. It returns nil for containers that nobody owns.
func (t *Testbed) claim(ctx context.Context, members []member) (c *Cluster, err error) {
	if len(members) == 0 || members[0].Index != topologies.Master || !members[0].container.Running {
		return nil, nil
	}
	master, err := t.dial(ctx, members[0])
	if err != nil {
		return nil, err
	}
	found := &Cluster{testbed: t, members: members, Agents: make([]*api.Client, len(members)), topology: labelled(members), speed: DefaultSpeed}
	found.Agents[topologies.Master] = master
	defer func() {
		if c == nil {
			found.disconnect()
		}
	}()
	if claimed, err := master.Claim(ctx); err != nil {
		return nil, err
	} else if !claimed {
		return nil, t.inUse()
	}
	if status, err := master.Status(ctx); err != nil || !status.Ready || !members[0].Standing {
		return nil, err
	}
	if err = found.rejoin(ctx); err == nil {
		err = found.Mend(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cluster %s: %w; %s", t.name, err, t.tryDown())
	}
	return found, nil
}

// rejoin starts agents on the edges of a standing cluster.
func (c *Cluster) rejoin(ctx context.Context) error {
	if tag, err := image.Tag(); err != nil {
		return err
	} else if tag != c.members[0].Image {
		return errors.New("another build of rundata started it")
	}
	if len(c.members) != c.members[0].Nodes {
		return errors.New("some of its containers are gone")
	}
	return c.Each(ctx, func(ctx context.Context, node int, agent *api.Client) (err error) {
		if agent == nil {
			c.Agents[node], err = c.testbed.dial(ctx, c.members[node])
		}
		return err
	})
}
