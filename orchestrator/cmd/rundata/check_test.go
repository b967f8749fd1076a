package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/testbed"
)

func TestCheckSaysWhatTheHostCanCarry(t *testing.T) {
	links := []testbed.LinkCheck{
		{Node: "edge1", WantMbit: 50, GotMbit: 50},
		{Node: "edge2", WantMbit: 50, GotMbit: 45},
		{Node: "edge3", WantMbit: 10000, GotMbit: 2900, HostMbit: 3000},
	}
	explain := func(count int) error { return explainCheck(testbed.Check{Links: links[:count]}) }
	require.NoError(t, explain(1))
	require.ErrorContains(t, explain(2), "is other work running")
	require.ErrorContains(t, explain(3), "edge3 is to carry 10000 Mbit/s, and this host carries about 3000 over it")
	assert.ErrorContains(t, explain(3), "--slow-motion 4 ")
}
