package shares

import "math"

// Stage is a program with what it takes to turn its shares into whole tasks.
type Stage struct {
	Sites []Site
	// Slots holds each site's number of them.
	Slots []int
	// Sizes holds each task's, largest first, in any unit. All are above 0.
	Sizes []float64
}

// Round returns each task's site.
//
// A task can be many times a small site's share, and hold the stage up for as much
// longer. So the shares are rounded both to the nearest task, and so that none is
// exceeded by more than it must be. Whichever then meets the goal better is taken.
func (s Stage) Round(shares []float64, goal Goal) []int {
	const nearest, downwards = 0.5, 1
	var best []int
	bestTime := math.Inf(1)
	for _, method := range []float64{downwards, nearest} {
		sites := s.apportion(shares, method)
		time, compute := s.Times(sites)
		if goal == Total {
			time += compute
		}
		if time < bestTime {
			best, bestTime = sites, time
		}
	}
	return best
}

// apportion is a divisor method, as for seats in a parliament: each task goes to the site that
// would then be least over its share. Counting half of the task is Webster's, and all of it Jefferson's.
func (s Stage) apportion(shares []float64, counted float64) []int {
	var open []int
	for site, share := range shares {
		if share > 0 {
			open = append(open, site)
		}
	}
	sites, loads := make([]int, len(s.Sizes)), make([]float64, len(shares))
	for task, size := range s.Sizes {
		least := math.Inf(1)
		for _, site := range open {
			if excess := (loads[site] + float64(counted*size)) / shares[site]; excess < least {
				sites[task], least = site, excess
			}
		}
		loads[sites[task]] += size
	}
	return sites
}

// Times returns the stage's transfer and computing times with each task at the given site.
// Tasks run in whole waves.
func (s Stage) Times(sites []int) (transfer, compute float64) {
	var total float64
	for _, size := range s.Sizes {
		total += size
	}
	shares, tasks := make([]float64, len(s.Sites)), make([]int, len(s.Sites))
	for task, site := range sites {
		shares[site] += s.Sizes[task] / total
		tasks[site]++
	}
	transfer, _ = Times(s.Sites, shares)
	for site, count := range tasks {
		if count > 0 {
			waves := (count + s.Slots[site] - 1) / s.Slots[site]
			wave := shares[site] / float64(count) * s.Sites[site].Compute * float64(s.Slots[site])
			compute = max(compute, float64(waves)*wave)
		}
	}
	return transfer, compute
}
