package containers

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/topologies"
	"rundata/workloads"
)

func paperTransfers(t *testing.T, events ...workloads.Event) transfers {
	topology, err := topologies.Load("paper")
	require.NoError(t, err)
	return newTransfers(topology, events, 1)
}

func TestAFirstByteMayWaitForAWindowOfEachOtherTransfer(t *testing.T) {
	all := paperTransfers(t)
	for task := range core.TaskID(4) {
		all.begin(core.Launch{Task: task, Inputs: core.Inputs{{From: 1}}})
	}
	// Three windows and a frame, at 15 Mbit/s and then at 200.
	assert.InDelta(t, 0.0396+0.0030, all.end(core.Launch{Task: 0}).Seconds(), 1e-4)
	for task := core.TaskID(1); task < 4; task++ {
		all.end(core.Launch{Task: task})
	}
	all.begin(core.Launch{Task: 4, Inputs: core.Inputs{{From: 1}}})
	assert.Less(t, all.end(core.Launch{Task: 4}), time.Millisecond, "it was alone")
}

func TestAPausedLinkExplainsAnyWait(t *testing.T) {
	pausing := func(node int) transfers {
		return paperTransfers(t, workloads.Event{Kind: workloads.SetRate, Node: node, Up: topologies.Paused, Down: topologies.Mbit})
	}
	all := pausing(1)
	all.begin(core.Launch{Inputs: core.Inputs{{From: 1}}})
	assert.Greater(t, all.end(core.Launch{}), 1000*time.Hour)
	assert.True(t, all.lookUpMayPause(1))
	assert.False(t, all.lookUpMayPause(2))

	all = pausing(topologies.Master)
	assert.True(t, all.lookUpMayPause(2))
	assert.False(t, all.lookUpMayPause(topologies.Master), "the NameNode is on the master")
}
