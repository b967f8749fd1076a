package report

import (
	"math"
	"slices"
)

const (
	maxCurvePoints = 200
	// A linear axis hides most of a figure whose values are this many times apart.
	logRatio = 15
)

// cumulative sorts the values and returns the steps of their distribution, in
// per cent. Past the limit it keeps evenly spaced ranks, and more in the upper
// tail, so that every point is still exact.
func cumulative(values []float64) []point {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	points := []point{{X: number(values[0])}}
	stride := float64(len(values)) / maxCurvePoints
	for rank := 1; rank <= len(values); {
		// Equal values share the rank of the last of them.
		rank, _ = slices.BinarySearch(values, math.Nextafter(values[rank-1], math.Inf(1)))
		points = append(points, point{X: number(values[rank-1]), Y: number(100 * float64(rank) / float64(len(values)))})
		rank += max(1, min(int(stride), (len(values)-rank)/2))
	}
	return points
}

// logIfSpread gives curves a log axis if the highest would flatten the lowest.
func logIfSpread(f figure) figure {
	lowestPeak, highest, least := number(math.Inf(1)), number(0), number(math.Inf(1))
	for _, s := range f.Series {
		peak := number(0)
		for _, p := range s.Points {
			peak, least = max(peak, p.Y), min(least, p.Y)
		}
		lowestPeak, highest = min(lowestPeak, peak), max(highest, peak)
	}
	f.Y.Log = f.Kind == lines && least > 0 && highest > logRatio*lowestPeak
	return f
}

// distribution draws curves from [cumulative], on a log axis if they need one.
func distribution(title, quantity, share string, curves []series) figure {
	f := figure{Title: title, Kind: steps, X: axis{Name: quantity}, Y: axis{Name: share + " (%)", Max: 100}, Series: curves}
	leastMedian, most := number(math.Inf(1)), number(0)
	for _, curve := range curves {
		if middle := slices.IndexFunc(curve.Points, func(p point) bool { return p.Y >= 50 }); middle >= 0 {
			leastMedian, most = min(leastMedian, curve.Points[middle].X), max(most, curve.Points[len(curve.Points)-1].X)
		}
	}
	if f.X.Log = most > logRatio*leastMedian; f.X.Log {
		for i := range curves {
			curves[i].Points = slices.DeleteFunc(curves[i].Points, func(p point) bool { return p.X == 0 })
		}
	}
	return f
}
