package policies

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
)

// straggler is a job that waits 20 s for a task in the datacenter, so its edge
// need not offload: bound = Ω = 20, and ε = σ = 2.
func straggler() *testbed {
	b := newTestbed(1).edge(2, 2, 0, 0, 0, 0, 0).tasks(0, 1, 3, 4, 5, 6, 9).tasks(0, dc, 20)
	for k, accesses := range []int{5, 1, 5, 1, 0} {
		b.Tasks[k].Accesses = accesses
	}
	return b
}

func TestExtraBlocksWorkedByHand(t *testing.T) {
	for typed, want := range map[string][]int{
		"localopt":                      {1, 1, 1, 1, 1, dc},
		"rundata:extra=off":             {1, 1, 1, 1, 1, dc},
		"rundata":                       {1, 1, dc, 1, 1, dc}, // β = σ: the longer of the two hottest
		"localopt:extra=printed":        {1, 1, dc, 1, 1, dc},
		"rundata:epsilon=1.9":           {1, 1, 1, 1, 1, dc},
		"rundata:epsilon=7":             {dc, 1, dc, dc, 1, dc},
		"rundata:epsilon=7,theta=5":     {dc, 1, dc, 1, 1, dc},
		"rundata:extra=slack":           {dc, dc, dc, dc, dc, dc}, // 5·2 + 9 ≤ 22
		"rundata:extra=slack,theta=6.5": {dc, 1, dc, dc, 1, dc},
	} {
		b := straggler()
		assert.Equal(t, want, b.nodes(b.decide(t, start(t, typed, 1))), typed)
	}

	b := straggler()
	b.Tasks[5].Estimate = 18 // 5·2 + 9 > 18 + 0
	assert.Equal(t, []int{dc, dc, dc, dc, 1, dc}, b.nodes(b.decide(t, start(t, "rundata:extra=slack,epsilon=0", 1))))
}

func TestFigures(t *testing.T) {
	got := map[string]float64{}
	for _, f := range straggler().decide(t, start(t, "rundata", 1)).Figures {
		got[f.Name] = f.Value
	}
	assert.Equal(t, map[string]float64{
		"bound_s": 20, "epsilon_s": 2, "remote_predicted_s": 7, "omega_s": 20, "beta_s": 2, "extra_blocks": 1,
	}, got)

	short := newTestbed(1).edge(2, 9, 0).edge(1, 0.1, 0).tasks(0, 1, 3, 1)
	assert.Equal(t, 2.0, figure(t, short.decide(t, start(t, "rundata", 1)), 0, policy.FigureEpsilon),
		"ε is the least γ·e here; an edge without the job's blocks does not count")
}

func TestATaskOfferedAgainLeavesTheJobsFiguresAlone(t *testing.T) {
	b, p := straggler(), start(t, "rundata", 1)
	b.decide(t, p)
	b.Tasks = b.Tasks[1:2]
	d := b.decide(t, p)
	assert.Len(t, d.Placements, 1)
	assert.Empty(t, d.Figures)
}

func TestThetaIsTheShortestOfTheLastTenGaps(t *testing.T) {
	p, err := try("rundata", policy.Setup{Explain: true})
	require.NoError(t, err)
	now := 0.0
	for job := range 14 {
		gap, want := 10.0+float64(job), 11.0
		switch {
		case job == 2:
			gap, want = 1, 1
		case job >= 12:
			want = float64(job + 1)
		case job > 2:
			want = 1
		}
		now += gap
		b := newTestbed(1).tasks(job, dc, 1)
		b.Arrivals = []policy.Arrival{{Job: job, At: now}}
		d := b.decide(t, p)
		if job == 0 {
			assert.False(t, slices.ContainsFunc(d.Figures, func(f policy.Figure) bool { return f.Name == FigureTheta }))
		} else {
			assert.Equal(t, want, figure(t, d, job, FigureTheta), "job %d", job)
		}
	}
}

func TestThetaIgnoresLaterJobsOfTheSameCall(t *testing.T) {
	b := straggler().edge(2, 2, 0).tasks(1, 2, 3).tasks(1, dc, 20)
	b.Arrivals = []policy.Arrival{{Job: 0}, {Job: 1, At: 0.001}}
	d := b.decide(t, start(t, "rundata", 1))
	assert.Equal(t, 1.0, figure(t, d, 0, FigureExtraBlocks))
	assert.Equal(t, 0.0, figure(t, d, 1, FigureExtraBlocks))
}

func TestParallelStagesAreOneArrival(t *testing.T) {
	p, err := try("rundata", policy.Setup{Explain: true})
	require.NoError(t, err)
	for job := 0; job < 8; job += 2 {
		b := newTestbed(1).tasks(job, dc, 1).tasks(job+1, dc, 1)
		at := 150 * float64(job)
		b.Arrivals = []policy.Arrival{{Job: job, At: at}, {Job: job + 1, At: at}}
		if d := b.decide(t, p); job > 0 {
			assert.Equal(t, 300.0, figure(t, d, job, FigureTheta))
			assert.Equal(t, 300.0, figure(t, d, job+1, FigureTheta))
		}
	}
}

// With its only slot out of reach, a lone task of 4 s has the bound σ + 4.
func TestTransferTime(t *testing.T) {
	for name, c := range map[string]struct {
		typed  string
		change func(*testbed)
		want   float64
	}{
		"an idle link":        {"localopt", func(*testbed) {}, 2},
		"transfers in flight": {"localopt", func(b *testbed) { b.Nodes[1].Up.Transfers = 2 }, 6},
		"a larger block":      {"localopt", func(b *testbed) { b.Tasks[0].Bytes *= 2 }, 4},
		"a share of the datacenter's link": {"localopt", func(b *testbed) {
			b.tasks(0, 2, 4).Nodes[dc].Down.Rate = blockBytes / 5.0
		}, 10},
		"the stated rate": {"localopt:sigma=idle", func(b *testbed) { b.Nodes[1].Up.Transfers, b.Nodes[dc].Down.Rate = 2, 1 }, 2},
	} {
		b := newTestbed(1).edge(3, 2, 999).edge(3, 2, 999).edge(3, 2, 999).tasks(0, 1, 4)
		c.change(b)
		assert.InDelta(t, c.want+4, figure(t, b.decide(t, start(t, c.typed, 1)), 0, policy.FigureBound), 1e-9, name)
	}
}

// With a link that is all but useless, the bound is the slot's queue and the task.
func TestQueuesCountAllWorkAhead(t *testing.T) {
	b := newTestbed(1).edge(2, 1e9, 0).tasks(0, 1, 4).tasks(1, 1, 1)
	b.Now = 100
	b.Nodes[1].Slots[0] = policy.Slot{Tasks: 2, BusyUntil: 103, QueuedWork: 5}
	b.Nodes[1].Waiting, b.Nodes[1].WaitingWork = 2, 7
	p := start(t, "localopt", 1)
	d := b.decide(t, p)
	assert.InDelta(t, 3+5+7+8, figure(t, d, 0, policy.FigureBound), 1e-5)
	assert.InDelta(t, 3+5+7+8+2, figure(t, d, 1, policy.FigureBound), 1e-5, "the first job is ahead of the second")

	b.Now, b.Tasks = 110, b.tasks(2, 1, 4).Tasks[2:]
	assert.InDelta(t, 5+7+8, figure(t, b.decide(t, p), 2, policy.FigureBound), 1e-5, "an overdue task counts for nothing")
}

func TestLaterJobsOfACallSeeEarlierTransfers(t *testing.T) {
	b := newTestbed(1).edge(3, 2, 999).tasks(0, 1, 4).tasks(1, 1, 4)
	assert.InDelta(t, 2*2+4, figure(t, b.decide(t, start(t, "rundata", 1)), 1, policy.FigureBound), 1e-9)

	b.Tasks[1].Block = b.Tasks[0].Block
	d := b.decide(t, start(t, "rundata", 1))
	assert.InDelta(t, 4, figure(t, d, 1, policy.FigureBound), 1e-9, "the block is on its way")
	assert.Equal(t, []bool{true, false}, []bool{d.Placements[0].Keep, d.Placements[1].Keep})
}

func TestOwnTiesOffloadFromEdgesThatNeedNot(t *testing.T) {
	b := newTestbed(1).edge(1000, 1, 10).tasks(0, 1, 1).tasks(0, dc, 2000)
	assert.Equal(t, []int{1, dc}, b.nodes(b.decide(t, start(t, "localopt", 1))))
	assert.Equal(t, []int{dc, dc}, b.nodes(b.decide(t, start(t, "localopt:ties=own", 1))))
}

// Containers measure estimates that a simulator knows exactly. Equal tasks on
// equal edges are full of ties, which that difference must not break.
func TestAWobbleInTheEstimatesRarelyChangesTheDecision(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	for _, typed := range []string{"rundata", "rundata:extra=slack", "rundata:slots=drawn,ties=own", "flutter"} {
		changed := map[float64]int{}
		const jobs = 200
		for seed := range uint64(jobs) {
			b := newTestbed(15)
			for edge := 1; edge <= 10; edge++ {
				b.edge(3, 5.8, 0, 0, 0).tasks(0, edge, make([]float64, r.IntN(1+int(seed%11)))...)
			}
			b.tasks(0, dc, 0)
			decide := func(estimate float64) []policy.Placement {
				for k := range b.Tasks {
					b.Tasks[k].Estimate = estimate
				}
				return b.decide(t, start(t, typed, seed)).Placements
			}
			exact := decide(4)
			for _, wobble := range []float64{1e-7, -1e-7, 2e-3, -2e-3} {
				if !slices.Equal(exact, decide(4*(1+wobble))) {
					changed[wobble]++
				}
			}
		}
		assert.Zero(t, changed[1e-7]+changed[-1e-7], typed)
		assert.Less(t, changed[2e-3]+changed[-2e-3], 2*jobs/20, typed)
	}
}
