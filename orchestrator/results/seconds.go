package results

import (
	"math"
	"strconv"
)

// Seconds gives a time for people to read, without its unit: to a tenth, or
// to three significant digits if that is finer. So 48.2, 3.92 and 0.00512.
func Seconds(s float64) string { return strconv.FormatFloat(s, 'f', Decimals(s), 64) }

// Decimals is how many digits [Seconds] puts after the point.
func Decimals(s float64) int {
	const (
		significant = 3
		nanoseconds = 9
	)
	if s == 0 || math.IsNaN(s) || math.IsInf(s, 0) {
		return 1
	}
	// Rounding comes first, so that 9.999 is 10.0 and not 10.00.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Abs(s), 'e', significant-1, 64), 64)
	decimals := 1
	for limit := 10.0; rounded < limit*(1-1e-9) && decimals < nanoseconds; limit /= 10 {
		decimals++
	}
	return decimals
}

// Seconds gives an estimate of a time as [Seconds] does, with its interval to the same digit.
func (e Estimate) Seconds() string {
	if e.Seeds < 2 {
		return Seconds(e.Mean)
	}
	return Seconds(e.Mean) + " ± " + strconv.FormatFloat(e.CI95, 'f', Decimals(e.Mean), 64)
}
