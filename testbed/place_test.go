package testbed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/testbed/engine"
	"rundata/topologies"
)

func machine(name string, cores int, memory int64) *host {
	return &host{Host: topologies.Host{Name: name}, facts: engine.Host{Cores: cores, Memory: memory, Swarm: engine.Swarm{Node: name}}}
}

func TestNodesAreSpreadByCoresWhileMemoryLasts(t *testing.T) {
	fifty, err := topologies.Load("fifty")
	require.NoError(t, err)
	shares := func(hosts ...*host) map[string]int {
		places, err := place(fifty, hosts)
		require.NoError(t, err)
		counts := map[string]int{}
		for _, h := range places {
			counts[h.Name]++
		}
		return counts
	}
	// The master weighs as much as 3.6 edges.
	assert.Equal(t, map[string]int{"small": 13, "big": 38}, shares(machine("small", 4, 64<<30), machine("big", 12, 64<<30)))
	assert.Equal(t, map[string]int{"small": 45, "big": 6}, shares(machine("small", 4, 64<<30), machine("big", 12, usualMasterMemory+5*usualEdgeMemory)))

	_, err = place(fifty, []*host{machine("a", 4, 1<<30), machine("b", 4, 1<<30)})
	assert.ErrorContains(t, err, "on host b, which has 1.0 GiB; add memory or hosts, or use fewer edges")
}

func TestAPinOverrulesCapacity(t *testing.T) {
	pinned := changed(func(n *topologies.Node) { n.Host = "small" })
	small, big := machine("small", 1, 8<<30), machine("big", 64, 8<<30)
	places, err := place(pinned, []*host{small, big})
	require.NoError(t, err)
	assert.Equal(t, []*host{big, big, small}, places)

	_, err = place(pinned, []*host{big})
	require.ErrorContains(t, err, "pins far to host small")
	assert.ErrorContains(t, Fits(pair, pinned), "far pinned to host small")
}

func TestEveryHostThatTheSwarmLacksIsNamed(t *testing.T) {
	hosts := []*host{machine("boss", 1, 0), machine("loner", 1, 0), machine("stranger", 1, 0), machine("twin", 1, 0), machine("tired", 1, 0)}
	hosts[1].facts.Swarm.Node, hosts[3].facts.Swarm.Node = "", "boss"
	states := map[string]string{"boss": "ready", "tired": "drain"}
	require.NoError(t, checkMembership(hosts[:1], hosts[0], states))
	assert.Regexp(t, `(?s)loner is in no Swarm.*stranger is not in the Swarm of boss.*boss and twin are one engine.*tired as "drain"`, checkMembership(hosts, hosts[0], states))
}

func TestARouteMustCarryWhatItsLinksCanSend(t *testing.T) {
	a, b, c := machine("a", 1, 0), machine("b", 1, 0), machine("c", 1, 0)
	places := []*host{a, a, b, b, c}
	var nodes []topologies.Node
	for _, link := range []topologies.Link{{Up: 1, Down: 100}, {Up: 1, Down: 1000}, {Up: 30, Down: 1}, {Up: 40, Down: 1}, {Up: 50, Down: 1}} {
		nodes = append(nodes, topologies.Node{Link: link})
	}
	var demands [][2]topologies.Rate
	for _, r := range routesOf(places, func(_, to int) bool { return to == master }) {
		total, single := r.demand(nodes)
		demands = append(demands, [2]topologies.Rate{total, single})
	}
	assert.Equal(t, [][2]topologies.Rate{{70, 40}, {50, 50}, {100, 50}}, demands, "from b, from c, and from both into the master's link")
	assert.Len(t, routesOf(places, everyPair), 6+3+3)
	assert.Empty(t, routesOf([]*host{a, a}, everyPair))
}

func TestAPodmanThatCannotChangeAQuotaIsRefused(t *testing.T) {
	podman := func(version string) engine.Host {
		return engine.Host{Podman: true, Version: version, OS: "linux", CPUQuotas: true, MemoryLimits: true}
	}
	for _, version := range []string{"4.3.1", "5.0.3"} {
		require.ErrorContains(t, suits(podman(version)), "use Podman 5.1 or newer")
	}
	for _, version := range []string{"5.1.0", "5.10.1", "6.0.0-dev"} {
		assert.NoError(t, suits(podman(version)))
	}
}
