package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"rundata/testbed/engine"
	"rundata/topologies"
)

const (
	// settleTime is for the engine to finish making what a killed command had asked for.
	settleTime = 500 * time.Millisecond
	// detachTime is how long a Swarm may take to learn that containers have left a network.
	detachTime = 10 * time.Second
)

// Down removes the cluster, whatever state it is in, from every host that it
// can reach. It succeeds if there is none.
func (t *Testbed) Down(ctx context.Context) error {
	if t.isClaimed(ctx) {
		t.phase(fmt.Sprintf("Warning: a run or another command was using cluster %s, and fails as it is removed", t.name))
	}
	began := time.Now()
	pass := func() error {
		probeErr := t.withProbe(ctx, func(probe *Testbed) error { return probe.remove(ctx) })
		if err := t.remove(ctx); err != nil {
			return err
		}
		return probeErr
	}
	if err := pass(); err != nil {
		return err
	}
	time.Sleep(settleTime - time.Since(began))
	return pass()
}

// isClaimed reports whether another command is known to have the cluster.
func (t *Testbed) isClaimed(ctx context.Context) bool {
	members, _ := t.members(ctx) // removal meets the error again
	if len(members) == 0 || members[0].Index != topologies.Master || !members[0].container.Running {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	master, err := t.dial(ctx, members[0])
	if err != nil {
		return false
	}
	defer master.Close()
	claimed, err := master.Claim(ctx)
	return err == nil && !claimed
}

func (t *Testbed) remove(ctx context.Context) error {
	// The master goes first, so that whatever a kill then leaves is plainly dead.
	// The second round meets any error of the first again.
	_ = t.removeContainers(ctx, func(m member) bool { return m.Index == topologies.Master })
	err := t.removeContainers(ctx, func(member) bool { return true })
	present := slices.DeleteFunc(slices.Clone(t.hosts), func(h *host) bool { return h.lost() != nil })
	err = errors.Join(err, eachHost(ctx, present, t.removeNetworks))

	switch {
	case len(t.named()) > 0 && len(present) < len(t.hosts) && ctx.Err() == nil:
		// A note of a host that never returns would make the name useless.
		return errors.Join(err, t.forgetHosts(), fmt.Errorf("the cluster is removed only from the hosts that answer; when all do, run `%s --hosts %s`", t.downCommand(), list(t.named())))
	case err != nil:
		return err
	}
	return t.forgetHosts()
}

func (t *Testbed) removeContainers(ctx context.Context, chosen func(member) bool) error {
	return eachHost(ctx, t.hosts, func(ctx context.Context, _ int, h *host) error {
		containers, err := h.docker.Containers(ctx, clusterLabel, t.name)
		if err != nil {
			return err
		}
		containers = slices.DeleteFunc(containers, func(container engine.Container) bool {
			m, err := memberOf(h, container)
			return err == nil && !chosen(m)
		})
		var removals errgroup.Group
		for _, container := range containers {
			// When many leave a network at once, Docker can lose count of them, and
			// then keeps the network until it restarts.
			if len(containers) > 1 && container.Running {
				_ = h.docker.Disconnect(ctx, t.network(), container.ID) // failing that, removal does it
			}
			removals.Go(func() error { return h.docker.RemoveContainer(ctx, container.ID) })
		}
		return removals.Wait()
	})
}

func (t *Testbed) removeNetworks(ctx context.Context, _ int, h *host) error {
	networks, err := h.docker.Networks(ctx, clusterLabel, t.name)
	for _, id := range networks {
		failure := h.docker.RemoveNetwork(ctx, id)
		for deadline := time.Now().Add(detachTime); failure != nil && ctx.Err() == nil && time.Now().Before(deadline); {
			time.Sleep(200 * time.Millisecond)
			failure = h.docker.RemoveNetwork(ctx, id)
		}
		err = errors.Join(err, failure)
	}
	switch {
	case err == nil || len(networks) == 0:
		return err
	case len(t.hosts) > 1:
		return fmt.Errorf("%w; a Swarm keeps a network until a lost host returns, so meanwhile choose another --name", err)
	}
	return fmt.Errorf("%w; if no container is on it, restart Docker or choose another --name", err)
}
