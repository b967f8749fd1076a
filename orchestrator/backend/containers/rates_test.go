package containers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rundata/topologies"
	"rundata/workloads"
)

func TestRatesThatContainersCannotCarryAreRefused(t *testing.T) {
	const fast = 15 * topologies.Mbit
	set := func(node int, at float64, up topologies.Rate) workloads.Event {
		return workloads.Event{Kind: workloads.SetRate, Node: node, At: at, Up: up, Down: fast}
	}
	pause := func(from, to float64) []workloads.Event {
		return []workloads.Event{set(1, from, topologies.Paused), set(1, from+1, topologies.Mbit/100), set(1, to, fast)}
	}
	for name, test := range map[string]struct {
		events     []workloads.Event
		slowMotion float64
		want       string
	}{
		"at the floor":   {nil, 75, ""},
		"slowed past it": {nil, 76, "the link of edge1 is under 15.2Mbit/s (with --slow-motion 76) from 0s on"},
		"short pauses":   {append(pause(10, 138), pause(139, 200)...), 1, ""},
		"a long pause":   {pause(10, 139), 1, "edge1 is paused or under 0.2Mbit/s from 10s to 139s"},
		"a slowed pause": {pause(10, 80), 2, "for 8s of real time, which is 64s here"},
		"never resumed":  {pause(10, 80)[:1], 1, "edge1 is under 0.2Mbit/s from 10s on"},
		"the master's":   {[]workloads.Event{set(0, 5, 0.3*topologies.Mbit)}, 1, "master is under 0.4Mbit/s from 5s on"},
	} {
		scenario := workloads.Scenario{Scale: 1.0 / 16, Events: test.events, Topology: topologies.Topology{
			Nodes: []topologies.Node{
				{Name: "master", Cores: 15, Link: topologies.Symmetric(10 * fast)},
				{Name: "edge1", Cores: 3, Link: topologies.Symmetric(fast)},
				{Name: "edge2", Cores: 3, Link: topologies.Symmetric(fast)},
			},
		}}
		if err := CheckRates(scenario, test.slowMotion); test.want == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, test.want, name)
		}
	}
}
