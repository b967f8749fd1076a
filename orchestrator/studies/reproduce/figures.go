package reproduce

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// figure is the series behind one of the paper's tables or plots.
type figure struct {
	name string
	// columns names the series, x and y.
	columns [3]string
	points  []point
}

type point struct {
	series, x string
	y         sample
}

func plot(name string, columns [3]string, series, xs []string, y func(series, x string) sample) figure {
	f := figure{name: name, columns: columns}
	for _, s := range series {
		for _, x := range xs {
			f.points = append(f.points, point{s, x, y(s, x)})
		}
	}
	return f
}

// times plots the mean job time of policies over a study's sweep.
func (d data) times(study, x string, places []string, policies ...string) figure {
	return plot(study, [3]string{"policy", x, "mean_jct_s"}, policies, places, func(policy, place string) sample {
		return d.time(study, place, policy)
	})
}

func (d data) figures() []figure {
	andOurs := func(policies []string) []string { return append(slices.Clone(policies), rundata) }
	headline := d.times("headline", "scenario", workloadNames, andOurs(others)...)
	headline.points = append(headline.points, d.times("headline", "scenario", []string{largeCluster}, localopt, rundata).points...)
	long := last(lengths(d.jobs))
	return slices.Concat([]figure{
		headline,
		plot("table3", [3]string{"policy", "scenario", "gain"}, typical, []string{"mixed"}, func(policy, _ string) sample {
			return d.gainOfKeeping(policy)
		}),
		plot("table4", [3]string{"policy", "threshold", "mean_jct_s"}, []string{frequency}, thresholds, func(_, threshold string) sample {
			return d.time("table4", "mixed", byThreshold[slices.Index(thresholds, threshold)])
		}),
		d.times("fig11a", "skew", skews, andOurs(byEpsilon)...),
		plot("fig11a-extra", [3]string{"policy", "skew", "extra_blocks"}, andOurs(byEpsilon), skews, func(policy, skew string) sample {
			return d.sample(func(m measure) float64 { return m.extraBlocks }, "fig11a", skew, policy)
		}),
		d.times("fig11b", "skew", skews, andOurs(keeping)...),
		d.times("fig11c", "link", links, andOurs(keeping)...),
		plot("fig11d", [3]string{"slots", "link", "mean_jct_s"}, slots, links, func(slots, link string) sample {
			return d.time("fig11d", slots+" "+link, rundata)
		}),
		d.times("fig12a", "utilisation", loads, localopt, rundata),
		d.times("fig12b", "jobs", lengths(d.jobs), aggregation, rundata),
		plot("fig12b-first", [3]string{"policy", "jobs", "first_jobs_jct_s"}, []string{aggregation, rundata}, []string{long}, func(policy, jobs string) sample {
			return d.sample(firstJobTime, "fig12b", jobs, policy)
		}),
		d.times("fig12c", "tasks", jobSizes, localopt, rundata),
		plot("fig12d", [3]string{"policy", "percentile", "jct_s"}, []string{oneRounding, rundata}, upTo(100), func(policy, percentile string) sample {
			return d.sample(func(m measure) float64 {
				return stat.Quantile(number(percentile)/100, stat.Empirical, slices.Sorted(slices.Values(m.jobTimes)), nil)
			}, "fig12d", "mixed", policy)
		}),
	}, d.uploadFigures())
}

func (d data) uploadFigures() []figure {
	const study = "fig10"
	policies := []string{"delay", "flutter", frequency, rundata}
	cumulative := func(name, x string, of func(upload) int) figure {
		return plot(name, [3]string{"policy", x, "cumulative_share"}, policies, upTo(20), func(policy, x string) sample {
			return d.sample(shareOfUploads(func(u upload) bool { return float64(of(u)) <= number(x) }), study, highLoad, policy)
		})
	}
	total := func(name, y string, of func(measure) float64) figure {
		f := plot(name, [3]string{"policy", "utilisation", y}, policies, []string{highLoad}, func(policy, load string) sample {
			return d.sample(of, study, load, policy)
		})
		f.points = append(f.points, point{rundata, lowLoad, d.sample(of, study, lowLoad, rundata)})
		return f
	}
	return []figure{
		cumulative("fig10-when", "access_when_uploaded", func(u upload) int { return u.access }),
		cumulative("fig10-accesses", "accesses", func(u upload) int { return u.accesses }),
		total("fig10-blocks", "blocks_uploaded", uploaded),
		total("fig10-tasks", "task_time_s", uploadedTaskTime),
	}
}

func upTo(n int) []string {
	counts := make([]string, n)
	for i := range counts {
		counts[i] = strconv.Itoa(i + 1)
	}
	return counts
}

// number reads one of this package's own constants.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
