package policies

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
)

// Section 4.1: E[I_ks] = p_ks.
func TestRoundingsFollowTheirProbabilities(t *testing.T) {
	const seeds = 4000
	b := randomJob(rand.New(rand.NewPCG(5, 5)), 1, 3, 24)
	explaining, err := try("localopt:ties=own", policy.Setup{Explain: true})
	require.NoError(t, err)
	type outcome struct {
		task int
		name string
	}
	chances, fractional := map[outcome]float64{}, 0
	for _, f := range b.decide(t, explaining).Figures {
		if f.PerTask && f.Name[:2] == "p_" {
			chances[outcome{f.Task, f.Name}] = f.Value
			if f.Value > 0.05 && f.Value < 0.95 {
				fractional++
			}
		}
	}
	require.Greater(t, fractional, 20, "the case must leave something to chance")

	seen := map[outcome]float64{}
	for seed := range uint64(seeds) {
		drawn := b.decide(t, start(t, "localopt:ties=own,roundings=1,slots=drawn", seed))
		for _, p := range drawn.Placements {
			if p.Node != dc {
				seen[outcome{p.Task, fmt.Sprintf(FigureSlotChance, p.Slot)}]++
			} else if b.Tasks[p.Task].At != dc {
				seen[outcome{p.Task, FigureOffloadChance}]++
			}
		}
		free := b.decide(t, start(t, "localopt:ties=own,roundings=1", seed))
		require.Equal(t, b.nodes(drawn), b.nodes(free), "both readings offload the same tasks")
	}
	for o := range seen {
		assert.Contains(t, chances, o)
	}
	for o, chance := range chances {
		assert.InDelta(t, chance, seen[o]/seeds, 4*math.Sqrt(chance*(1-chance)/seeds)+1e-9, "%+v", o)
	}
}

// Section 4.1: the bound is one, Ω is the schedule's time, and the power of two choices.
func TestTwoChoicesAreNoWorseThanOne(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for _, slots := range []string{"free", "drawn"} {
		const jobs = 400
		better := 0
		for seed := range uint64(jobs) {
			b := randomJob(r, 1, 1+r.IntN(6), 10+r.IntN(60))
			var times []float64
			for _, roundings := range []string{"1", "2", "8"} {
				d := b.decide(t, start(t, "localopt:slots="+slots+",roundings="+roundings, seed))
				time, _ := b.modelTime(d)
				require.InEpsilon(t, time, figure(t, d, 0, FigureOmega), 1e-12)
				require.LessOrEqual(t, figure(t, d, 0, policy.FigureBound), time*(1+1e-12))
				times = append(times, time)
			}
			require.LessOrEqual(t, times[1], times[0])
			require.LessOrEqual(t, times[2], times[1])
			if times[1] < times[0] {
				better++
			}
		}
		// Independent draws make the second the better in up to half of the jobs.
		assert.Greater(t, better, jobs/5, slots)
	}
}

// lemma3 returns how often Ω exceeds bound + step·√(2·H·ln(1/√δ)), where step is
// the largest σ_i or γ_i·e_k. As printed, H is the most tasks that leave one edge
// or are ahead on one slot. Corrected, it also counts the job's own on a slot.
func lemma3(t *testing.T, b *testbed, delta float64) (printed, corrected float64) {
	t.Helper()
	const seeds = 200
	step := 0.0
	for _, task := range b.Tasks {
		if node := b.Nodes[task.At]; task.At != dc {
			step = max(step, blockBytes/node.Up.Rate, node.Slowdown*task.Estimate)
		}
	}
	for seed := range uint64(seeds) {
		d := b.decide(t, start(t, "localopt:slots=drawn", seed))
		leaving, onSlot := map[int]int{}, map[[2]int]int{}
		hPrinted, hCorrected := 0, 0
		for _, p := range d.Placements {
			if at := b.Tasks[p.Task].At; p.Node != dc {
				ahead := b.Nodes[at].Slots[p.Slot].Tasks
				onSlot[[2]int{at, p.Slot}]++
				hPrinted, hCorrected = max(hPrinted, ahead), max(hCorrected, ahead+onSlot[[2]int{at, p.Slot}])
			} else if at != dc {
				leaving[at]++
				hPrinted, hCorrected = max(hPrinted, leaving[at]), max(hCorrected, leaving[at])
			}
		}
		broken := func(h int) float64 {
			limit := figure(t, d, 0, policy.FigureBound) + step*math.Sqrt(2*float64(h)*math.Log(1/math.Sqrt(delta)))
			if figure(t, d, 0, FigureOmega) > limit*(1+1e-9) {
				return 1.0 / seeds
			}
			return 0
		}
		printed, corrected = printed+broken(hPrinted), corrected+broken(hCorrected)
	}
	return printed, corrected
}

func TestLemma3HoldsAsCorrected(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 15 {
		b := randomJob(r, 1, 1+r.IntN(10), 10+r.IntN(100))
		for _, delta := range []float64{0.01, 0.1, 0.3} {
			_, corrected := lemma3(t, b, delta)
			assert.LessOrEqual(t, corrected, delta, "%+v", b)
		}
	}
}

// Sixty tasks just fit on four idle slots, so none leaves and the printed H is 0.
func TestLemma3FailsAsPrinted(t *testing.T) {
	b := newTestbed(1).edge(1, 1, 0, 0, 0, 0).tasks(0, 1, slices.Repeat([]float64{1}, 60)...).tasks(0, dc, 15)
	printed, corrected := lemma3(t, b, 0.1)
	assert.Greater(t, printed, 0.9)
	assert.LessOrEqual(t, corrected, 0.1)
}

// Section 4.2: extra blocks are added to LocalOpt's schedule, and as many as it says.
func TestAlgorithm3OnRandomJobs(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	total := 0
	for seed := range uint64(300) {
		b := randomJob(r, 1, 1+r.IntN(6), 10+r.IntN(60))
		before := b.nodes(b.decide(t, start(t, "localopt", seed)))
		d := b.decide(t, start(t, "rundata:epsilon=12", seed))
		staying, extra := make([]int, len(b.Nodes)), make([]int, len(b.Nodes))
		for k, p := range d.Placements {
			at := b.Tasks[k].At
			require.Equal(t, p.Node == dc && at != dc, p.Keep)
			require.True(t, p.Node == before[k] || p.Node == dc)
			staying[before[k]]++
			if p.Node != before[k] {
				extra[at]++
			}
		}
		beta := figure(t, d, 0, policy.FigureBound) + 12 - figure(t, d, 0, FigureOmega)
		require.InDelta(t, beta, figure(t, d, 0, FigureBeta), 1e-9)
		sum := 0
		for node := 1; node < len(b.Nodes); node++ {
			require.Equal(t, min(staying[node], int(max(0, beta)*b.Nodes[node].Up.Rate/blockBytes)), extra[node])
			sum += extra[node]
		}
		require.InDelta(t, sum, figure(t, d, 0, FigureExtraBlocks), 0)
		_, remote := b.modelTime(d)
		require.InDelta(t, remote, figure(t, d, 0, policy.FigureRemote), 1e-9)
		total += sum
	}
	assert.Greater(t, total, 300)
}
