package workloads

import (
	"math"
	"math/rand/v2"
	"slices"
)

// coldReads is the most jobs that read a set that is not hot.
const coldReads = 10

// drawMix returns the sizes of the sets, and jobs that each read one whole.
// Every size class has its own sets, so the mix and the reuse are both met to
// within rounding, whichever sets turn out hot.
func (j Jobs) drawMix(seed uint64) (sizes []int, jobs []Job) {
	shares := make([]float64, len(j.Sizes))
	for i, class := range j.Sizes {
		shares[i] = class.Share
	}
	reuse, sizing := stream(seed, "reuse"), stream(seed, "sizes")
	for i, count := range apportion(j.Count, shares) {
		if count == 0 {
			continue
		}
		reads := j.drawReads(count, reuse)
		for k, size := range j.Sizes[i].draw(len(reads), sizing) {
			jobs = append(jobs, slices.Repeat([]Job{{Set: len(sizes), Blocks: size}}, reads[k])...)
			sizes = append(sizes, size)
		}
	}
	shuffle(jobs, stream(seed, "sets"))
	return sizes, jobs
}

// drawReads splits jobs among sets, and returns how many read each.
//
// Every set is read once and a hot one ten times more. The other reads are
// drawn from a Pólya urn, which makes every split of them equally likely, and
// so assumes nothing beyond the two stated figures.
func (j Jobs) drawReads(jobs int, random *rand.Rand) []int {
	sets := max(1, int(math.Round(float64(jobs)/j.Reuse)))
	hot := min(int(math.Round(float64(sets)*j.Hot)), (jobs-sets)/coldReads)
	if jobs > sets*coldReads {
		hot = max(hot, 1) // Cold sets alone have no room for the jobs.
	}
	reads, urn := slices.Repeat([]int{1}, sets), make([]int, sets, jobs)
	for set := range sets {
		if urn[set] = set; set < hot {
			reads[set] += coldReads
		}
	}
	for len(urn) < jobs-hot*coldReads {
		if set := urn[random.IntN(len(urn))]; set < hot || reads[set] < coldReads {
			reads[set]++
			urn = append(urn, set)
		}
	}
	return reads
}

// draw returns n sizes, in random order, whose logarithms are uniform. One comes
// from each nth of the range, so that a class of few sets still spans it.
func (c SizeClass) draw(n int, random *rand.Rand) []int {
	sizes := make([]int, n)
	for i, stratum := range random.Perm(n) {
		quantile := (float64(stratum) + float64(random.Float64())) / float64(n)
		sizes[i] = min(c.Most, int(float64(c.Least)*power(float64(c.Most+1)/float64(c.Least), quantile)))
	}
	return sizes
}

// mean is the expected size of a draw.
func (c SizeClass) mean() float64 {
	// The sum of k·ln((k+1)/k) over the range telescopes into factorials.
	least, above := float64(c.Least), float64(c.Most+1)
	logAbove, _ := math.Lgamma(above + 1)
	logLeast, _ := math.Lgamma(least + 1)
	return (above*math.Log(above) - least*math.Log(least) - logAbove + logLeast) / math.Log(above/least)
}
