package runloop

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/policy"
	"rundata/workloads"
)

// randomEvents falls on whole seconds, so that many coincide with each other and with tasks' ends.
func randomEvents(random *rand.Rand, repaired bool) string {
	var events []string
	at, undo := 0, map[int]string{}
	add := func(format string, args ...any) {
		events = append(events, fmt.Sprintf("{at: %ds, %s}", at, fmt.Sprintf(format, args...)))
	}
	for range 1 + random.IntN(20) {
		at += random.IntN(4)
		switch edge, kind := 1+random.IntN(3), random.IntN(8); {
		case kind == 0:
			add("link: edge%d, up: %dMbit/s", edge, 1+random.IntN(100))
		case kind == 1:
			add("slow: edge%d, slowdown: %d", edge, 1+random.IntN(6))
		case kind == 2:
			add("add: edge%d, blocks: 2, set: set%d", edge, 1+random.IntN(2))
		case kind == 3:
			add("policy: another")
		case undo[edge] != "":
			add("%s: edge%d", undo[edge], edge)
			undo[edge] = ""
		default:
			add("%s: edge%d", []string{"cut", "kill"}[kind%2], edge)
			undo[edge] = []string{"restore", "restart"}[kind%2]
		}
	}
	for edge := 1; edge <= 3 && repaired; edge++ {
		if undo[edge] != "" {
			add("%s: edge%d", undo[edge], edge)
		}
	}
	return "events=[" + strings.Join(events, ", ") + "]"
}

// erratic places tasks anywhere that it may, and leaves some for later.
func erratic(random *rand.Rand) func(*policy.State) (policy.Decision, error) {
	return func(s *policy.State) (d policy.Decision, _ error) {
		place := func(task, source int) {
			node := []int{policy.Datacenter, source, random.IntN(len(s.Nodes))}[random.IntN(3)]
			if !s.Nodes[node].Alive || random.IntN(4) == 0 {
				d.WakeAt = s.Now + 1
				return
			}
			d.Placements = append(d.Placements, policy.Placement{
				Task: task, Node: node, Slot: random.IntN(len(s.Nodes[node].Slots)+1) - 1,
				Keep: node == policy.Datacenter && random.IntN(3) == 0,
			})
		}
		for _, t := range s.Tasks {
			if !s.Nodes[t.At].Alive {
				return d, errors.New("a task is shown whose block cannot be reached")
			}
			place(t.ID, t.At)
		}
		for _, r := range s.Reducers {
			if slices.ContainsFunc(r.Inputs, func(in policy.Input) bool { return !s.Nodes[in.Node].Alive }) {
				return d, errors.New("a reducer is shown whose input is lost")
			}
			place(r.ID, r.Inputs[0].Node)
		}
		return d, nil
	}
}

// randomPolicy is as often erratic as a built-in one.
func randomPolicy(t *testing.T, random *rand.Rand) Policy {
	t.Helper()
	switch random.IntN(6) {
	case 0:
		return Direct(erratic(random))
	case 1, 2:
		return DirectWithReducers(erratic(random))
	}
	all := policies.All()
	p, err := all[random.IntN(len(all))].New(policy.Setup{Seed: random.Uint64()})
	require.NoError(t, err)
	if placer, may := p.(policy.ReducerPlacer); may && placer.PlacesReducers() {
		return DirectWithReducers(p.Decide)
	}
	return Direct(p.Decide)
}

func TestUnderRandomFaultsEveryTaskEndsOnceOrAJobGivesUp(t *testing.T) {
	var interruptions, gaveUp int
	for seed := range uint64(1000) {
		random, repaired := rand.New(rand.NewPCG(seed, 0)), seed%4 != 0
		config, b := setUp(t, fmt.Sprint("seed=", seed), randomEvents(random, repaired), "data.sets=2", "data.blocks=9",
			"jobs={count: 4, gap: 3s, arrival: "+[]string{"fixed", "poisson", "after-previous"}[seed%3]+"}",
			"jobs.stages=[{name: a}, {name: b, set: set2, blocks: 4}, {name: c, after: [a, b]}]")
		b.lag = func() float64 { return float64(random.IntN(3)) }
		config.Policies[0] = randomPolicy(t, random)
		config.UnlimitedDatacenter = seed%5 == 0
		for _, e := range config.Plan.Events {
			if e.Kind == workloads.SwapPolicy {
				config.Policies = append(config.Policies, randomPolicy(t, random))
			}
		}

		outcome, err := Run(t.Context(), config)
		if !repaired && errors.Is(err, core.ErrUnreachable) {
			gaveUp++
			continue
		}
		require.NoError(t, err, "seed %d", seed)
		for id, task := range outcome.Tasks {
			if b.finished[core.TaskID(id)] != 1 || task.Failures != 0 {
				t.Fatalf("seed %d: task %d finished %d times, and had %d failures", seed, id, b.finished[core.TaskID(id)], task.Failures)
			}
			interruptions += int(task.Interruptions)
		}
		for _, job := range outcome.Jobs {
			a, b, c := outcome.Stages[job.Stages[0]], outcome.Stages[job.Stages[1]], outcome.Stages[job.Stages[2]]
			require.Equal(t, max(a.End, b.End), c.Arrival, "seed %d", seed)
		}
	}
	assert.Greater(t, interruptions, 1000, "the faults must hit tasks")
	assert.Greater(t, gaveUp, 50)
}
