package workloads

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// A seed must give one plan everywhere. The last bits of math.Log, math.Exp and
// math.Pow depend on the processor, and so does x*y+z, which Go may fuse. The
// draws here use only operations whose results IEEE 754 fixes, and write
// float64(x*y) where a product must be rounded before it is added.

// stream returns the seed's random numbers for one purpose, so that a change
// to the arrivals, say, leaves the placement as it was.
func stream(seed uint64, purpose string) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	copy(key[8:], purpose)
	return rand.New(rand.NewChaCha8(key))
}

func shuffle[T any](items []T, random *rand.Rand) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// exponential draws with mean 1 by von Neumann's method, which only compares:
// a falling run of uniform draws that starts at x has odd length with chance e^-x.
func exponential(random *rand.Rand) float64 {
	for whole := 0.0; ; whole++ {
		first := random.Float64()
		odd := true
		for last, next := first, random.Float64(); next < last; last, next = next, random.Float64() {
			odd = !odd
		}
		if odd {
			return whole + first
		}
	}
}

// power returns base^exponent for an exponent of 0 or more. Each binary digit
// of the exponent's fraction stands for one more square root of the base.
func power(base, exponent float64) float64 {
	result := 1.0
	for ; exponent >= 1; exponent-- {
		result *= base
	}
	for digit := 0.5; exponent > 0 && base != 1; digit /= 2 {
		base = math.Sqrt(base)
		if exponent >= digit {
			result *= base
			exponent -= digit
		}
	}
	return result
}
