package reproduce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The paper's Tables 3 and 4. Our copy of it has lost Delay's gain.
var (
	paperGains          = map[string]float64{"aggregation": 0.5499, "flutter": 0.5598, localopt: 0.2541}
	paperThresholdTimes = []float64{22.2, 23.0, 24.4, 25.2, 27.3, 30.4, 32.6, 33.9, 34.9, 35.4, 35.4, 35.5}
)

func (d data) claims() []claim {
	return slices.Concat(d.headline(), d.table3(), d.table4(), d.figure10(), d.figure11(), d.figure12())
}

func last[T any](values []T) T { return values[len(values)-1] }

// against lists rundata's gain over each baseline at each place in a study.
func (d data) against(study string, places, baselines []string) []instance {
	var cases []instance
	for _, place := range places {
		for _, baseline := range baselines {
			cases = append(cases, instance{baseline + " at " + place, d.gain(study, place, rundata, baseline)})
		}
	}
	return cases
}

// lead is rundata's gain over the fastest of the baselines.
func (d data) lead(study, place string, baselines []string) instance {
	return d.against(study, []string{place}, []string{d.fastest(study, place, baselines)})[0]
}

func (d data) headline() []claim {
	const source, study = "Headline", "headline"
	var leads []instance
	for _, name := range workloadNames {
		leads = append(leads, d.lead(study, name, others))
	}
	largest := slices.MaxFunc(leads, func(a, b instance) int { return cmp.Compare(stat.Mean(a.sample, nil), stat.Mean(b.sample, nil)) })
	return []claim{
		{source, "rundata's largest gain over the next best", "37%", about(0.37), []instance{largest}},
		{source, "rundata gains on every other policy", "", positive(shares), d.against(study, workloadNames, others)},
		{source, "it gains on localopt with 5,000 edges", "", positive(shares), only(d.gain(study, largeCluster, rundata, localopt))},
	}
}

func (d data) gainOfKeeping(policy string) sample {
	return d.gain("table3", "mixed", policy+"+", policy)
}

func (d data) table3() []claim {
	const source = "Table 3"
	var claims []claim
	for _, policy := range typical {
		if gain, printed := paperGains[policy]; printed {
			claims = append(claims, claim{source, "gain of + for " + policy, shares.format(gain), about(gain), only(d.gainOfKeeping(policy))})
		}
	}
	rivals := typical[:len(typical)-1]
	return append(claims,
		claim{source, "every policy gains from +", "≥ 25.4%", atLeast(paperGains[localopt]), each(typical, d.gainOfKeeping)},
		claim{source, "the others gain more than localopt", "", positive(shares), each(rivals, func(policy string) sample {
			return d.gainOfKeeping(policy).minus(d.gainOfKeeping(localopt))
		})},
		claim{source, "localopt is the fastest without +", "", positive(shares), each(rivals, func(policy string) sample {
			return d.gain("table3", "mixed", localopt, policy)
		})},
	)
}

func (d data) table4() []claim {
	const source = "Table 4"
	time := func(threshold int) sample { return d.time("table4", "mixed", byThreshold[threshold]) }
	var steps []instance
	for i := 1; i < len(thresholds); i++ {
		steps = append(steps, instance{thresholds[i-1] + " to " + thresholds[i], time(i).above(time(i - 1))})
	}
	rise := last(paperThresholdTimes)/paperThresholdTimes[0] - 1
	return []claim{
		{source, "job time rises with each threshold", "", atLeast(0), steps},
		{source, "its rise from threshold 0 to 11", shares.format(rise), about(rise), only(time(len(thresholds) - 1).above(time(0)))},
	}
}

func (d data) figure10() []claim {
	const source, study = "Fig. 10", "fig10"
	busy := func(of func(measure) float64, policy string) sample { return d.sample(of, study, highLoad, policy) }
	exceeds := func(of func(measure) float64) func(string) sample {
		return func(policy string) sample { return busy(of, rundata).above(busy(of, policy)) }
	}
	early := shareOfUploads(func(u upload) bool { return u.access < 4 })
	hot := shareOfUploads(func(u upload) bool { return u.accesses > 5 })
	return []claim{
		{source, "blocks moved before their fourth access", "90%", about(0.9), only(busy(early, rundata))},
		{source, "moved blocks with over five accesses", "40%", about(0.4), only(busy(hot, rundata))},
		{source, "their tasks are longer than others' uploads", "≥ 7%", atLeast(0.07),
			each([]string{"delay", "flutter", frequency}, exceeds(uploadedTaskTime))},
		{source, "flutter uploads about as much as delay", "", between(-tolerance, tolerance),
			only(busy(uploaded, "flutter").above(busy(uploaded, "delay")))},
		{source, "rundata uploads more than both", "", positive(shares), each([]string{"delay", "flutter"}, exceeds(uploaded))},
		{source, "it uploads less at low utilisation", "", positive(shares),
			only(d.sample(uploaded, study, lowLoad, rundata).below(busy(uploaded, rundata)))},
	}
}

// bestEpsilon returns each seed's fastest fixed ε, and the least of equals.
func (d data) bestEpsilon(skew string) sample {
	best, least := make(sample, d.seeds), slices.Repeat(sample{math.Inf(1)}, d.seeds)
	for i, policy := range byEpsilon {
		for seed, time := range d.time("fig11a", skew, policy) {
			if time < least[seed] {
				least[seed], best[seed] = time, number(epsilons[i])
			}
		}
	}
	return best
}

func (d data) figure11() []claim {
	const source = "Fig. 11"
	gaps := each(skews, func(skew string) sample {
		return d.time("fig11a", skew, rundata).minus(d.time("fig11a", skew, d.fastest("fig11a", skew, byEpsilon)))
	})
	var moreSlots []instance
	for _, link := range links {
		time := func(i int) sample { return d.time("fig11d", slots[i]+" "+link, rundata) }
		for i := 1; i < len(slots); i++ {
			moreSlots = append(moreSlots, instance{slots[i-1] + " to " + slots[i] + " at " + link, time(i).below(time(i - 1))})
		}
	}
	narrowing := d.lead("fig11c", links[0], keeping).minus(d.lead("fig11c", last(links), keeping).sample)
	return []claim{
		{source, "the derived ε is nearly as fast as the best", "≤ 0.5 s", atMost(0.5, seconds), gaps},
		{source, "the best ε grows with skew", "", positive(seconds), only(d.bestEpsilon(last(skews)).minus(d.bestEpsilon(skews[0])))},
		{source, "rundata beats the + policies at every skew", "", positive(shares), d.against("fig11b", skews, keeping)},
		{source, "its lead over them narrows with bandwidth", "", positive(shares), only(narrowing)},
		{source, "that lead, at every bandwidth", "≥ 9.1%", atLeast(0.091), d.against("fig11c", links, keeping)},
		{source, "it is faster with more slots", "", positive(shares), moreSlots},
	}
}

func (d data) figure12() []claim {
	const source = "Fig. 12"
	growth := func(study string, places []string) []instance {
		return only(d.gain(study, last(places), rundata, localopt).minus(d.gain(study, places[0], rundata, localopt)))
	}
	long := last(lengths(d.jobs))
	first := func(policy string) sample { return d.sample(firstJobTime, "fig12b", long, policy) }
	return []claim{
		{source, "its gain grows as arrivals get denser", "", positive(shares), growth("fig12a", loads)},
		{source, "its gain grows as jobs get larger", "", positive(shares), growth("fig12c", jobSizes)},
		{source, "aggregation+ wins on a long sequence", "", positive(shares), only(d.gain("fig12b", long, aggregation, rundata))},
		{source, "but its first jobs are much slower", "", atLeast(0.5), only(first(aggregation).above(first(rundata)))},
		{source, "two roundings beat one", "", positive(shares), only(d.gain("fig12d", "mixed", rundata, oneRounding))},
	}
}
