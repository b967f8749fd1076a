package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rundata/edgeagent/api"
	"rundata/testbed/image"
	"rundata/topologies"
)

// claimDelay is how long a command that is starting a cluster may take to claim it.
const claimDelay = 3 * time.Second

// Mismatch is the error for a request that the standing cluster rules out.
type Mismatch struct{ error }

// Up starts a cluster that stays until Down. It succeeds if the same one is up already.
func (t *Testbed) Up(ctx context.Context, topology topologies.Topology) error {
	c, err := t.standing(ctx)
	switch {
	case err != nil:
		return err
	case c == nil:
		if c, err = t.create(ctx, topology, true); err != nil {
			return err
		}
	case !slices.Equal(labelled(c.members).Nodes, topology.Nodes):
		c.disconnect()
		return Mismatch{fmt.Errorf("cluster %s is up with another topology; %s", t.name, t.tryDown())}
	}
	return c.Close(ctx)
}

// Open returns the standing cluster if there is one, and otherwise starts one
// that Close removes. The caller then sets its limits with Configure.
func (t *Testbed) Open(ctx context.Context, topology topologies.Topology) (*Cluster, error) {
	c, err := t.standing(ctx)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return t.create(ctx, topology, false)
	}
	if err := Fits(labelled(c.members), topology); err != nil {
		c.disconnect()
		return nil, Mismatch{fmt.Errorf("cluster %s is up and does not fit topology %s: %w; %s, or choose another --name", t.name, topology.Name, err, t.tryDown())}
	}
	return c, nil
}

// StandingTopology returns the topology of the cluster that Up made, if there is one.
func (t *Testbed) StandingTopology(ctx context.Context) (_ topologies.Topology, found bool, _ error) {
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
		networks, err := t.docker.Networks(ctx, clusterLabel, t.name)
		if err != nil || len(members)+len(networks) == 0 {
			return nil, err
		}
		c, err := t.claim(ctx, members)
		switch {
		case c != nil, err != nil && (attempt > 0 || !errors.Is(err, errInUse)):
			return c, err
		case attempt == 0:
			// Its owner may have only just started, or only just died.
			time.Sleep(claimDelay)
		}
	}
	t.phase("Removing what an interrupted command left")
	return nil, t.Down(ctx)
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
