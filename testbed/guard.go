package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"rundata/testbed/engine"
	"rundata/topologies"
)

// exitNotice is how long Docker may take to report the exit of a container whose calls have begun to fail.
const exitNotice = time.Second

// Guard runs do. If a host goes away meanwhile, or a container stops, it cancels
// do's context and returns an error that names the host or the node.
func (c *Cluster) Guard(ctx context.Context, do func(context.Context) error) error {
	if c.exits == nil {
		c.exits = c.testbed.watchExits(ctx)
	}
	return guard(ctx, c.testbed.hosts, func(ctx context.Context) error {
		guarded, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.exits.seen, cancel)()
		err := do(guarded)
		if err == nil {
			return nil
		}
		// What failed may be only the first sign.
		select {
		case <-c.exits.seen.Done():
			return c.explainExits(ctx)
		case <-time.After(exitNotice):
		case <-ctx.Done():
		}
		return err
	})
}

// exits gathers the containers of a cluster that have stopped. rundata stops none
// that it is using: even [Cluster.Kill] leaves the container up.
type exits struct {
	// seen ends at the first exit.
	seen context.Context
	// stop ends the watching.
	stop context.CancelFunc
	// reported is set once a caller has been told.
	reported bool

	mu      sync.Mutex
	members []member
}

func (t *Testbed) watchExits(ctx context.Context) *exits {
	seen, markSeen := context.WithCancel(context.Background())
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	e := &exits{seen: seen, stop: stop}
	// A host that is lost here fails the caller's own guard.
	_ = eachHost(ctx, t.hosts, func(ctx context.Context, _ int, h *host) error {
		defer context.AfterFunc(ctx, stop)() // only subscribing is bound by ctx
		h.docker.WatchExits(watching, clusterLabel, t.name, func(container engine.Container) {
			if m, err := memberOf(h, container); err == nil {
				e.mu.Lock()
				defer e.mu.Unlock()
				e.members = append(e.members, m)
				markSeen()
			}
		})
		return nil
	})
	return e
}

// first returns, of the containers that have stopped, the first in the topology's order.
func (e *exits) first() member {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.MinFunc(e.members, func(a, b member) int { return a.Index - b.Index })
}

func (c *Cluster) explainExits(ctx context.Context) error {
	c.exits.reported = true
	t, m := c.testbed, c.exits.first()
	removed := t.engineOf(m).Removed(ctx, m.container.ID)
	if removed && m.Index == topologies.Master { // Down begins with the master
		return fmt.Errorf("cluster %s was removed while this command was using it", t.name)
	}
	what, advice := "stopped or restarted", reviveAdvice
	if removed {
		what, advice = "removed", t.tryDown()
	}
	message := fmt.Sprintf("the container of %s was %s from outside rundata", m.Node.Name, what)
	if !m.Standing {
		return errors.New(message)
	}
	return fmt.Errorf("%s, so cluster %s cannot be used; %s", message, t.name, advice)
}
