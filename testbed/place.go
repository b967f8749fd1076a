package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rundata/testbed/engine"
	"rundata/topologies"
)

// What a node takes of its host, for judging whether a cluster fits.
const usualEdgeMemory, usualMasterMemory = 100 << 20, 400 << 20

// oldestPodman is the first with Docker's call to update a container.
const oldestPodman = "5.1"

// survey learns what the hosts are, and refuses any that cannot run a node.
func (t *Testbed) survey(ctx context.Context) error {
	return eachHost(ctx, t.hosts, func(ctx context.Context, _ int, h *host) (err error) {
		if h.facts, err = h.docker.Host(ctx); err != nil {
			return err
		}
		return suits(h.facts)
	})
}

func suits(host engine.Host) error {
	switch {
	case host.OS != "linux":
		return fmt.Errorf("the Docker engine runs %s containers; switch it to Linux ones", host.OS)
	case host.Podman && host.OlderThan(oldestPodman):
		return fmt.Errorf("the engine is Podman %s, which cannot change a container's CPU quota; "+
			"use Podman %s or newer, or Docker", host.Version, oldestPodman)
	case !host.CPUQuotas || !host.MemoryLimits:
		return errors.New("the Docker engine cannot enforce CPU quotas and memory limits; use one that runs as root, or delegate the cpu and memory cgroup controllers to it")
	}
	return nil
}

// manager is the host that makes the cluster's network, or nil if none can.
func (t *Testbed) manager() *host {
	for _, h := range t.hosts {
		if h.facts.Swarm.Manager || len(t.hosts) == 1 {
			return h
		}
	}
	return nil
}

// checkSwarm refuses several hosts that could not share a network. It changes nothing about them.
func (t *Testbed) checkSwarm(ctx context.Context) error {
	if len(t.hosts) == 1 {
		return nil
	}
	manager := t.manager()
	if manager == nil {
		return fmt.Errorf("none of the hosts manages a Swarm; list a manager too, or run `docker swarm init` on %s and the `docker swarm join` that it prints on the others", t.hosts[0].Name)
	}
	states, err := manager.docker.SwarmNodes(ctx)
	if err != nil {
		return manager.annotate(err)
	}
	return checkMembership(t.hosts, manager, states)
}

func checkMembership(hosts []*host, manager *host, states map[string]string) (err error) {
	for i, h := range hosts {
		id := h.facts.Swarm.Node
		twin := slices.IndexFunc(hosts[:i], func(other *host) bool { return other.facts.Swarm.Node == id })
		switch state, known := states[id]; {
		case id == "":
			err = errors.Join(err, fmt.Errorf("host %s is in no Swarm; run there what `docker swarm join-token worker` prints on %s", h.Name, manager.Name))
		case !known:
			err = errors.Join(err, fmt.Errorf("host %s is not in the Swarm of %s; have it leave its own and join that one", h.Name, manager.Name))
		case twin >= 0:
			err = errors.Join(err, fmt.Errorf("hosts %s and %s are one engine; list it once", hosts[twin].Name, h.Name))
		case state != "ready":
			err = errors.Join(err, fmt.Errorf("the Swarm has host %s as %q; `docker node ls` on %s must show it ready and active", h.Name, state, manager.Name))
		}
	}
	return err
}

// place chooses every node's host. Pinned nodes go first. Each of the others
// goes where it leaves the least load on a core, among the hosts with memory for it.
func place(topology topologies.Topology, hosts []*host) ([]*host, error) {
	places := make([]*host, len(topology.Nodes))
	load, memory := map[*host]float64{}, map[*host]int64{}
	needs := func(node int) int64 {
		if node == topologies.Master {
			return usualMasterMemory
		}
		return usualEdgeMemory
	}
	put := func(node int, h *host) {
		places[node] = h
		load[h] += quota(topology.Nodes[node], DefaultSpeed)
		memory[h] += needs(node)
	}
	for i, node := range topology.Nodes {
		if node.Host == "" {
			continue
		}
		pin := slices.IndexFunc(hosts, func(h *host) bool { return h.Name == node.Host })
		if pin < 0 {
			return nil, MismatchError{fmt.Errorf("topology %s pins %s to host %s; name that host under hosts, or with --hosts", topology.Name, node.Name, node.Host)}
		}
		put(i, hosts[pin])
	}
	for i, node := range topology.Nodes {
		if places[i] != nil {
			continue
		}
		cost := func(h *host) []float64 {
			lacking := float64(max(0, memory[h]+needs(i)-h.facts.Memory))
			return []float64{lacking, (load[h] + quota(node, DefaultSpeed)) / float64(h.facts.Cores)}
		}
		put(i, slices.MinFunc(hosts, func(a, b *host) int { return slices.Compare(cost(a), cost(b)) }))
	}

	var short []string
	for _, h := range hosts {
		if memory[h] > h.facts.Memory {
			short = append(short, fmt.Sprintf("about %.1f GiB on %s, which has %.1f GiB", gibibytes(memory[h]), h.title(), gibibytes(h.facts.Memory)))
		}
	}
	if short != nil {
		return nil, fmt.Errorf("topology %s needs %s; add memory or hosts, or use fewer edges", topology.Name, strings.Join(short, ", and "))
	}
	return places, nil
}

func gibibytes(bytes int64) float64 { return float64(bytes) / (1 << 30) }

func (h *host) title() string {
	if h.Name == "" {
		return "the Docker host"
	}
	return "host " + h.Name
}
