package workloads

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
)

// place returns the edge of each block of sets of these sizes. Edges count from 0.
func (d Data) place(sizes []int, edges int, random *rand.Rand) [][]int {
	if d.Placement.skewed() {
		return d.drawZipf(sizes, edges, random)
	}
	weights := d.Weights
	if d.Placement == Even {
		weights = slices.Repeat([]float64{1}, edges)
	}
	// Rounding each set alone would give every set's odd blocks to the same
	// few edges. So the total is rounded, and then shared among the sets.
	var homes []int
	for edge, count := range apportion(sum(sizes), weights) {
		homes = append(homes, slices.Repeat([]int{edge}, count)...)
	}
	sets := make([][]int, len(sizes))
	if d.Sets == 0 {
		shuffle(homes, random)
		for i, size := range sizes {
			sets[i], homes = homes[:size], homes[size:]
		}
		return sets
	}
	// Dealing to sets of one size leaves each within one block of its share too.
	for i, edge := range homes {
		sets[i%d.Sets] = append(sets[i%d.Sets], edge)
	}
	for _, set := range sets {
		shuffle(set, random)
	}
	return sets
}

func sum(counts []int) int {
	total := 0
	for _, n := range counts {
		total += n
	}
	return total
}

// apportion splits total in proportion to the weights by largest remainder.
// Ties go to the earlier weight. It computes exactly, on the decimals as they
// were typed, so that 0.1, 0.3 splits as 1, 3 does.
func apportion(total int, weights []float64) []int {
	shares := make([]*big.Rat, len(weights))
	weightSum := new(big.Rat)
	for i, weight := range weights {
		shares[i], _ = new(big.Rat).SetString(strconv.FormatFloat(weight, 'g', -1, 64))
		weightSum.Add(weightSum, shares[i])
	}
	perWeight := new(big.Rat).Quo(big.NewRat(int64(total), 1), weightSum)

	counts, order := make([]int, len(weights)), make([]int, len(weights))
	for i, share := range shares {
		share.Mul(share, perWeight)
		whole := new(big.Int).Quo(share.Num(), share.Denom())
		share.Sub(share, new(big.Rat).SetInt(whole))
		counts[i], order[i] = int(whole.Int64()), i
		total -= counts[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return shares[b].Cmp(shares[a]) })
	for _, i := range order[:total] {
		counts[i]++
	}
	return counts
}

func (d Data) drawZipf(sizes []int, edges int, random *rand.Rand) [][]int {
	cumulative := make([]float64, edges)
	total := 0.0
	for i := range cumulative {
		total += 1 / power(float64(i+1), d.Skew)
		cumulative[i] = total
	}
	var order []int
	if d.Placement == ZipfPerSet {
		order = random.Perm(edges)
	}
	sets := make([][]int, len(sizes))
	for i, size := range sizes {
		sets[i] = make([]int, size)
		for j := range sets[i] {
			sets[i][j], _ = slices.BinarySearch(cumulative, random.Float64()*total)
		}
		if d.Placement == ZipfPerSet {
			assignRanks(sets[i], order, random)
		}
	}
	return sets
}

// assignRanks replaces each rank in a set by an edge of its own, at random. It
// shuffles only as much of the edges' order as it uses, since most sets are small.
func assignRanks(set, order []int, random *rand.Rand) {
	edgeOf := map[int]int{}
	for i, rank := range set {
		if _, known := edgeOf[rank]; !known {
			next := len(edgeOf)
			pick := next + random.IntN(len(order)-next)
			order[next], order[pick] = order[pick], order[next]
			edgeOf[rank] = order[next]
		}
		set[i] = edgeOf[rank]
	}
}
