package workloads

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// drawn is a scenario that uses every random stream.
func drawn(t *testing.T, overrides ...string) Scenario {
	t.Helper()
	return mustLoad(t, "paper-high", append([]string{
		"data={sets: 4, blocks: 50, block_size: 1MB, placement: zipf, skew: 1.259}",
		"jobs={count: 30, arrival: poisson, gap: 10s}",
	}, overrides...)...)
}

// Saved seeds must keep giving the same runs, on any platform and Go version.
func TestPlansNeverChange(t *testing.T) {
	digest := func(s Scenario) string {
		var sets, jobs []string
		plan := s.Plan()
		for _, set := range plan.Sets {
			var blocks []string
			for _, block := range set.Blocks {
				blocks = append(blocks, fmt.Sprintf("{%d %d}", block.Bytes, block.Home))
			}
			sets = append(sets, fmt.Sprintf("{%s %v}", set.Name, blocks))
		}
		for _, job := range plan.Jobs {
			jobs = append(jobs, fmt.Sprintf("{%d %v %t}", job.Set, job.Gap, job.AfterPrevious))
		}
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "{%v %v}", sets, jobs)))
	}
	assert.Equal(t, "aeacb19ee01d2d74", digest(mustLoad(t, "paper-high")))
	assert.Equal(t, "f1217e1b23c0af1e", digest(drawn(t)))
}

func TestStreamsAreSeparate(t *testing.T) {
	setsOf := func(p Plan) (sets []int) {
		for _, job := range p.Jobs {
			sets = append(sets, job.Set)
		}
		return sets
	}
	gapsOf := func(p Plan) (gaps []float64) {
		for _, job := range p.Jobs {
			gaps = append(gaps, job.Gap)
		}
		return gaps
	}
	base := drawn(t).Plan()
	assert.Equal(t, base, drawn(t, "scale=1/2", "links.edge=1Gbps", "policies=[delay]").Plan())
	assert.Equal(t, base.Jobs, drawn(t, "data={sets: 4, blocks: 50, block_size: 1MB}").Plan().Jobs)
	assert.Equal(t, base.Sets, drawn(t, "jobs.count=3").Plan().Sets)
	assert.Equal(t, setsOf(base), setsOf(drawn(t, "jobs.arrival=fixed").Plan()))
	assert.Equal(t, gapsOf(base), gapsOf(drawn(t, "data.sets=9").Plan()))

	other := drawn(t, "seed=2").Plan()
	assert.NotEqual(t, base.Sets, other.Sets)
	assert.NotEqual(t, setsOf(base), setsOf(other))
	assert.NotEqual(t, gapsOf(base), gapsOf(other))
}

func TestSeedShufflesBlocksButKeepsCounts(t *testing.T) {
	first, second := mustLoad(t, "paper-high"), mustLoad(t, "paper-high", "seed=2")
	assert.NotEqual(t, first.Plan().Sets, second.Plan().Sets)
	assert.Equal(t, blocksPerEdge(first, first.Plan().Sets...), blocksPerEdge(second, second.Plan().Sets...))
}

func TestApportionByLargestRemainder(t *testing.T) {
	assert.Equal(t, []int{4, 3, 3}, apportion(10, []float64{1, 1, 1}))
	assert.Equal(t, []int{5, 2, 1, 1, 1, 0}, apportion(10, []float64{47000, 16000, 15800, 12000, 6100, 3100}))
	assert.Equal(t, []int{0, 1, 0}, apportion(1, []float64{0, 1, 1}))
	assert.Equal(t, apportion(2, []float64{3, 1}), apportion(2, []float64{0.3, 0.1}))
}

func TestEverySetAndTheTotalAreWithinABlockOfTheirShares(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	s := mustLoad(t, "paper-high")
	for range 200 {
		s.Data.Sets, s.Data.Blocks = 1+random.IntN(20), 1+random.IntN(40)
		total := 0.0
		for i := range s.Data.Weights {
			s.Data.Weights[i] = float64(random.IntN(9) + i%2)
			total += s.Data.Weights[i]
		}
		requireShares := func(sets ...DataSet) {
			counts := blocksPerEdge(s, sets...)
			require.Equal(t, len(sets)*s.Data.Blocks, sum(counts))
			for edge, count := range counts {
				share := float64(sum(counts)) * s.Data.Weights[edge] / total
				require.Less(t, math.Abs(float64(count)-share), 1.0)
			}
		}
		sets := s.Plan().Sets
		requireShares(sets...)
		for _, set := range sets {
			requireShares(set)
		}
	}
}

func TestSmallSetsSpreadOverAllEdges(t *testing.T) {
	s := mustLoad(t, "paper-high", "data.placement=even", "data.sets=10", "data.blocks=3")
	plan := s.Plan()
	assert.Equal(t, slices.Repeat([]int{3}, 10), blocksPerEdge(s, plan.Sets...))
	assert.Equal(t, "set1", plan.Sets[0].Name)
	assert.Equal(t, "set10", plan.Sets[9].Name)
	assert.Equal(t, int64(10_400_000), plan.Sets[9].Blocks[2].Bytes)
}

func TestZipfFollowsItsLaw(t *testing.T) {
	const blocks = 100_000
	for _, skew := range []float64{0, 0.7, 2} {
		s := drawn(t, "data.sets=1", fmt.Sprint("data.blocks=", blocks), fmt.Sprint("data.skew=", skew))
		total := 0.0
		for k := 1.0; k <= 10; k++ {
			total += math.Pow(k, -skew)
		}
		for edge, count := range blocksPerEdge(s, s.Plan().Sets...) {
			want := blocks * math.Pow(float64(edge+1), -skew) / total
			assert.InDelta(t, want, count, 4*math.Sqrt(want), "skew %v, edge %d", skew, edge)
		}
	}
}

func TestPowerAgreesWithPow(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		base, exponent := float64(1+random.IntN(5000)), 10*random.Float64()
		require.InEpsilon(t, math.Pow(base, exponent), power(base, exponent), 1e-13)
	}
}

func TestSetsAreReadEquallyOften(t *testing.T) {
	reads := make([]int, 4)
	for _, job := range drawn(t, "jobs.count=9").Plan().Jobs {
		reads[job.Set]++
	}
	assert.ElementsMatch(t, []int{2, 2, 2, 3}, reads)
}

func TestArrivals(t *testing.T) {
	assert.Equal(t, []Job{{Blocks: 12}, {Blocks: 12, Gap: 2, AfterPrevious: true}, {Blocks: 12, Gap: 2, AfterPrevious: true}}, mustLoad(t, "smoke", "jobs.gap=2s").Plan().Jobs)
	assert.Equal(t, []Job{{Blocks: 12}, {Blocks: 12, Gap: 2}, {Blocks: 12, Gap: 2}}, mustLoad(t, "smoke", "jobs.gap=2s", "jobs.arrival=fixed").Plan().Jobs)
}

func TestPoissonGapsAreExponential(t *testing.T) {
	jobs := drawn(t, "jobs.count=50001").Plan().Jobs
	require.Zero(t, jobs[0].Gap)
	var gaps []float64
	for _, job := range jobs[1:] {
		gaps = append(gaps, job.Gap)
	}
	slices.Sort(gaps)
	n, distance := float64(len(gaps)), 0.0
	for i, gap := range gaps {
		distance = max(distance, math.Abs(1-math.Exp(-gap/10)-float64(i)/n))
	}
	assert.Less(t, distance, 1.63/math.Sqrt(n), "Kolmogorov-Smirnov test at the 1% level")
}

func BenchmarkLoadAndPlanAMillionBlocks(b *testing.B) {
	for _, placement := range []string{"even", "zipf"} {
		b.Run(placement, func(b *testing.B) {
			for b.Loop() {
				mustLoad(b, "smoke",
					"topology={master: {cores: 1, link: 1Gbps}, edges: [{count: 5000, cores: 4, link: 20MB/s}]}",
					"data.sets=10000", "data.blocks=100", "data.placement="+placement, "jobs.count=10000").Plan()
			}
		})
	}
}
