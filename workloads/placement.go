package workloads

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
)

// place returns the edge of each block of each set. Edges count from 0.
func (d Data) place(edges int, random *rand.Rand) [][]int {
	if d.Placement == Zipf {
		return d.drawZipf(edges, random)
	}
	weights := d.Weights
	if d.Placement == Even {
		weights = slices.Repeat([]float64{1}, edges)
	}
	// Rounding each set alone would give every set's odd blocks to the same
	// few edges. So the total is rounded, and each edge's blocks are dealt
	// round the sets, which leaves every set within one block of its share too.
	sets := make([][]int, d.Sets)
	next := 0
	for edge, count := range apportion(d.Sets*d.Blocks, weights) {
		for range count {
			sets[next] = append(sets[next], edge)
			next = (next + 1) % d.Sets
		}
	}
	for _, set := range sets {
		shuffle(set, random)
	}
	return sets
}

// apportion splits total in proportion to the weights by largest remainder.
// Ties go to the earlier weight. It computes exactly, on the decimals as they
// were typed, so that 0.1, 0.3 splits as 1, 3 does.
func apportion(total int, weights []float64) []int {
	shares := make([]*big.Rat, len(weights))
	sum := new(big.Rat)
	for i, weight := range weights {
		shares[i], _ = new(big.Rat).SetString(strconv.FormatFloat(weight, 'g', -1, 64))
		sum.Add(sum, shares[i])
	}
	perWeight := new(big.Rat).Quo(big.NewRat(int64(total), 1), sum)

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

func (d Data) drawZipf(edges int, random *rand.Rand) [][]int {
	cumulative := make([]float64, edges)
	sum := 0.0
	for i := range cumulative {
		sum += 1 / power(float64(i+1), d.Skew)
		cumulative[i] = sum
	}
	sets := make([][]int, d.Sets)
	for i := range sets {
		sets[i] = make([]int, d.Blocks)
		for j := range sets[i] {
			sets[i][j], _ = slices.BinarySearch(cumulative, random.Float64()*sum)
		}
	}
	return sets
}
