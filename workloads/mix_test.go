package workloads

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

// requireSound checks what back ends rely on in any plan.
func requireSound(t *testing.T, s Scenario) Plan {
	t.Helper()
	plan := s.Plan()
	require.Len(t, plan.Jobs, s.Jobs.Count)
	largest := make([]int, len(plan.Sets))
	for stage := range plan.AllStages {
		if stage.Reduce != nil {
			require.NotEmpty(t, stage.Reduce.Partitions, stage)
			continue
		}
		largest[stage.Set] = max(largest[stage.Set], stage.Blocks)
		actual, estimate, _ := plan.Times(stage, stage.Blocks-1)
		gap := plan.Jobs[stage.Job].Gap
		require.True(t, gap >= 0 && actual > 0 && estimate > 0 && !math.IsInf(gap+actual, 0), stage)
	}
	for i, set := range plan.Sets {
		whole := len(set.Blocks) - set.Added
		require.True(t, largest[i] == 0 || largest[i] == whole || largest[i] < whole && plan.Stages != nil, "set %d", i)
		require.False(t, slices.ContainsFunc(set.Blocks, func(b Block) bool {
			return b.Bytes != int64(s.Data.BlockSize) || b.Home < 1 || b.Home >= len(s.Topology.Nodes)
		}))
	}
	return plan
}

func requireOneMessageEach(t *testing.T, text string, cases map[string]string) {
	t.Helper()
	for overrides, want := range cases {
		_, err := parse(text, strings.Split(overrides, ";")...)
		require.ErrorContains(t, err, want, overrides)
		assert.NotContains(t, err.Error(), "\n", overrides)
	}
}

func tasksOf(plan Plan) (tasks int) {
	for _, job := range plan.Jobs {
		tasks += job.Blocks
	}
	return tasks
}

// reuseOf returns the mean reads of a set, and the share of sets with over ten.
func reuseOf(plan Plan) (mean, hot float64) {
	reads := make([]int, len(plan.Sets))
	for _, job := range plan.Jobs {
		if reads[job.Set]++; reads[job.Set] == 11 {
			hot++
		}
	}
	return float64(len(plan.Jobs)) / float64(len(reads)), hot / float64(len(reads))
}

func TestStockMixesAreThePapers(t *testing.T) {
	for name, want := range map[string][3]int{"facebook": {890, 80, 30}, "google": {960, 20, 20}, "mixed": {925, 50, 25}} {
		var got [3]int
		for _, job := range requireSound(t, mustLoad(t, name, "jobs.count=1000")).Jobs {
			class, _ := slices.BinarySearch([]int{150, 500}, job.Blocks)
			got[class]++
		}
		assert.Equal(t, want, got, name)

		mean, hot := reuseOf(mustLoad(t, name).Plan())
		assert.InDelta(t, 3.2, mean, 0.02, name)
		assert.InDelta(t, 0.116, hot, 0.01, name)
	}
}

func TestSimulatedScenariosShareTheirAssumptions(t *testing.T) {
	facebook := mustLoad(t, "facebook")
	for _, name := range []string{"google", "mixed"} {
		s := mustLoad(t, name, "name=facebook")
		s.Jobs.Sizes = facebook.Jobs.Sizes
		assert.Equal(t, facebook, s, name)
	}
	million := mustLoad(t, "million")
	assert.Equal(t, mustLoad(t, "facebook", "name=million", "topology.edges=5000", "jobs.count=12500", "policies=[rundata]"), million)
	assert.InDelta(t, 1_025_000, tasksOf(million.Plan()), 25_000)
}

func TestGeneratedPlansNeverChange(t *testing.T) {
	s := mustLoad(t, "facebook")
	plan, hash := s.Plan(), sha256.New()
	for i, job := range plan.Jobs {
		actual, estimate, _ := timesOf(plan, i, job.Blocks/2)
		home := s.Topology.Nodes[plan.Sets[job.Set].Blocks[job.Blocks/2].Home]
		fmt.Fprintf(hash, "{%d %d %v %v} %v %v {%s %s %d %v %v %v}\n", job.Set, job.Blocks, job.Gap, job.AfterPrevious,
			actual, estimate, home.Name, home.Rack, home.Cores, home.Memory, home.Slowdown, home.Link.Up)
	}
	assert.Equal(t, "b3e41c223b642cf5", fmt.Sprintf("%.8x", hash.Sum(nil)))
}

func TestReuseChangesAlone(t *testing.T) {
	for setting, want := range map[string][2]float64{
		"jobs.reuse=none": {1, 0}, "jobs.reuse=2.1": {2.1, 0.058}, "jobs.reuse=3.2": {3.2, 0.116}, "jobs.reuse=50": {50, 1},
		"jobs.hot=22%": {3.2, 0.22}, "jobs.hot=0%": {3.2, 0},
	} {
		mean, hot := reuseOf(requireSound(t, mustLoad(t, "facebook", "jobs.sizes=1", "jobs.count=8000", setting)))
		assert.InDelta(t, want[0], mean, 0.001, setting)
		assert.InDelta(t, want[1], hot, 0.001, setting)
	}
}

func TestReadsAddUpForAnyReuse(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		j, jobs := Jobs{Reuse: 1 + 15*random.Float64()}, 1+random.IntN(120)
		j.Hot = random.Float64() * min(1, (j.Reuse-1)/10)
		reads := j.drawReads(jobs, random)
		require.Equal(t, jobs, sum(reads))
		require.Positive(t, slices.Min(reads))
	}
}

func TestSizesAreLogUniform(t *testing.T) {
	for _, class := range []SizeClass{{Least: 1, Most: 150}, {Least: 501, Most: 2000}, {Least: 7, Most: 7}} {
		sizes := class.draw(10_000, stream(1, "sizes"))
		slices.Sort(sizes)
		assert.Equal(t, [2]int{class.Least, class.Most}, [2]int{sizes[0], sizes[9999]})
		assert.InDelta(t, math.Sqrt(float64(class.Least*(class.Most+1))), sizes[5000], 1)
		assert.InEpsilon(t, class.mean(), float64(sum(sizes))/10_000, 1e-3)
	}
}

func TestEachSetHasItsOwnCrowdedEdge(t *testing.T) {
	s := mustLoad(t, "facebook", "topology.edges=10", "data.skew=1.5", "jobs.sizes=1000", "jobs.reuse=none", "jobs.count=200")
	fullest, share := make([]int, 10), 0.0
	for _, set := range s.Plan().Sets {
		counts := blocksPerEdge(s, set)
		fullest[slices.Index(counts, slices.Max(counts))]++
		share += float64(slices.Max(counts)) / 1000 / 200
	}
	assert.InDelta(t, 1/1.9953, share, 0.005, "the first rank's share is 1 over the sum of k^-1.5")
	assert.Greater(t, slices.Min(fullest), 7, "20 is expected")
}

func TestTaskTimesAreCappedPareto(t *testing.T) {
	plan := mustLoad(t, "facebook", "jobs.sizes=100000", "jobs.count=1").Plan()
	times := make([]float64, 100_000)
	for i := range times {
		times[i], _, _ = timesOf(plan, 0, i)
	}
	slices.Sort(times)
	assert.InEpsilon(t, 4, stat.Mean(times, nil), 0.015)
	assert.InDelta(t, 39.9, times[len(times)-1]/times[0], 0.1)
	n, distance := float64(len(times)), 0.0
	for i, time := range times {
		below := (1 - math.Pow(times[0]/time, 1.259)) / (1 - math.Pow(40, -1.259))
		distance = max(distance, math.Abs(below-float64(i)/n))
	}
	assert.Less(t, distance, 1.63/math.Sqrt(n), "Kolmogorov-Smirnov test at the 1% level")
}

func TestTimesBelongToBlocksAndErrorsToJobs(t *testing.T) {
	for setting, limit := range map[string]float64{"20%": 0.2, "50%": 0.5} {
		plan := mustLoad(t, "facebook", "jobs.sizes=10000", "jobs.count=2", "jobs.reuse=2", "workload.estimate_error="+setting).Plan()
		var first, second []float64
		for i := range 10_000 {
			actual, estimate, drawn := timesOf(plan, 0, i)
			again, next, _ := timesOf(plan, 1, i)
			require.True(t, drawn && actual == again)
			first, second = append(first, estimate/actual), append(second, next/actual)
		}
		assert.InDelta(t, 1-limit, slices.Min(first), 0.001)
		assert.InDelta(t, 1+limit, slices.Max(first), 0.001)
		assert.InEpsilon(t, limit/math.Sqrt(3), stat.StdDev(first, nil), 0.02)
		assert.InDelta(t, 0, stat.Correlation(first, second, nil), 0.03)
	}
	actual, estimate, drawn := timesOf(mustLoad(t, "paper-high").Plan(), 9, 84)
	assert.Equal(t, []any{4.0, 4.0, false}, []any{actual, estimate, drawn})
}

func TestUtilisationIsTheShareOfEdgeSlotsAskedFor(t *testing.T) {
	// A job is 30 tasks of 4 s × 3, and half of 10 × 4 slots do that in 18 s.
	fixed := mustLoad(t, "facebook", "topology.edges=10", "topology.cores=4", "topology.slowdown=3",
		"workload.times=fixed", "jobs.sizes=30", "jobs.arrival=fixed").Plan()
	assert.InDelta(t, 18, fixed.Jobs[1].Gap, 1e-9)

	s := mustLoad(t, "facebook", "jobs.utilisation=80%", "jobs.sizes=10", "jobs.count=10000")
	plan := s.Plan()
	var work, span, slots float64
	for i, job := range plan.Jobs {
		span += job.Gap
		for k, block := range plan.Sets[job.Set].Blocks {
			actual, _, _ := timesOf(plan, i, k)
			work += actual * s.Topology.Nodes[block.Home].Slowdown
		}
	}
	for _, edge := range s.Topology.Edges() {
		slots += float64(edge.Cores)
	}
	assert.InEpsilon(t, 0.8, work/span/slots, 0.03)

	assert.Equal(t, 7.0, mustLoad(t, "facebook", "jobs.arrival=fixed", "jobs.gap=7s").Plan().Jobs[1].Gap, "a flag for the gap replaces the file's utilisation")
}

func TestMixMistakes(t *testing.T) {
	text, err := stock.ReadFile("stock/facebook.yaml")
	require.NoError(t, err)
	requireOneMessageEach(t, string(text), map[string]string{
		"jobs.utilisation=0.5":              `"0.5" is not a percentage`,
		"jobs.utilisation=0%":               `use 0.1% to 1000%`,
		"jobs.utilization=50%":              `did you mean "utilisation"?`,
		"jobs.utilisation=50%;jobs.gap=1s":  `has no effect with jobs.utilisation`,
		"jobs.sizes.0.share=80%":            `the shares add up to 91%`,
		"jobs.sizes.0.share=80":             `not a percentage`,
		"jobs.sizes.0.tasks=[9, 3]":         `put the least first`,
		"jobs.sizes=0":                      `out of range`,
		"jobs.reuse=0.5":                    `out of range`,
		"jobs.reuse=2;jobs.hot=11.6%":       `a set is read at least 2.16 times on average, not 2`,
		"jobs.reuse=11;jobs.hot=0%":         `the average cannot be 11`,
		"jobs.count=1000000":                `tasks; the limit is 20000000`,
		"jobs.count=200000;jobs.reuse=none": `blocks; the limit is 10000000`,
		"data.blocks=9":                     `has no effect with jobs.sizes`,
		"topology.edges=5001":               `use 1 to 5000`,
		"workload.shape=1":                  `out of range`,
		"workload.estimate_error=100%":      `use 0% to 99%`,
	})
}

func BenchmarkPlanMillion(b *testing.B) {
	for b.Loop() {
		mustLoad(b, "million").Plan()
	}
}

// timesOf is for a job with one stage.
func timesOf(plan Plan, job, block int) (actual, estimate float64, own bool) {
	return plan.Times(&plan.StagesOf(job)[0], block)
}
