package faults

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// death is something that befalls a victim node while moves are held.
type death struct {
	name string
	// to and from are what a move loses if it goes to the victim, and if it comes from there.
	to, from func(victim int) need
	strike   func(t *testing.T, r *rig, victim int)
	recover  func(t *testing.T, r *rig, victim int)
	// silent deaths are noticed only when a time-out ends.
	silent bool
}

func always(n need) func(int) need { return func(int) need { return n } }

// beyond is all that a move needs from a node at the far end of its link.
func beyond(node int) need {
	if node == master {
		return sourceDataNode | nameNode
	}
	return sourceDataNode
}

func revive(t *testing.T, r *rig, victim int) { r.revive(t, victim) }

var (
	agentDies = death{
		name: "the agent dies", to: always(agent), from: always(0),
		strike:  func(t *testing.T, r *rig, victim int) { r.killAgent(t, victim) },
		recover: revive,
	}
	dataNodeDies = death{
		name: "the DataNode dies", to: always(ownDataNode), from: always(sourceDataNode),
		strike:  func(t *testing.T, r *rig, victim int) { r.tell(t, victim, "KillDaemon", "DataNode") },
		recover: revive,
	}
	nodeDies = death{
		name: "the whole node dies", to: always(agent), from: beyond,
		strike:  func(t *testing.T, r *rig, victim int) { require.NoError(t, r.Kill(t.Context(), victim)) },
		recover: revive,
	}
	// The edge's agent is not told, so it must clear up by itself.
	nameNodeRestarts = death{
		name: "the NameNode restarts", to: always(nameNode), from: always(nameNode),
		strike:  func(t *testing.T, r *rig, _ int) { r.tell(t, master, "KillDaemon", "NameNode") },
		recover: func(t *testing.T, r *rig, _ int) { require.NoError(t, r.Mend(t.Context())) },
	}
	linkIsCut = death{
		name: "the link is cut", to: func(victim int) need { return beyond(other(victim)) }, from: beyond, silent: true,
		strike:  func(t *testing.T, r *rig, victim int) { require.NoError(t, r.Agents[victim].Cut(t.Context(), true)) },
		recover: func(t *testing.T, r *rig, _ int) { require.NoError(t, r.Mend(t.Context())) },
	}
	diskFills = death{
		name: "the disk fills", to: always(room), from: always(0),
		strike: func(t *testing.T, r *rig, victim int) { r.tell(t, victim, "FillDisk", true) },
		recover: func(t *testing.T, r *rig, victim int) {
			t.Run("a write never strays", func(t *testing.T) { r.testNoStrayWrite(t, victim) })
			r.tell(t, victim, "FillDisk", false)
			r.revive(t, victim) // which waits until the NameNode knows
		},
	}
	// Each move is aborted in its turn.
	hostAborts = death{
		name: "the host aborts", to: always(consent), from: always(0),
		strike:  func(*testing.T, *rig, int) {},
		recover: func(*testing.T, *rig, int) {},
	}
)
