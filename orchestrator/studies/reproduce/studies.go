package reproduce

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rundata/orchestrator/experiment"
)

// DefaultJobs is about a hundred data sets' worth at the stock reuse.
const DefaultJobs = 320

const (
	rundata     = "rundata"
	localopt    = "localopt"
	frequency   = "frequency+"
	aggregation = "aggregation+"
	oneRounding = "rundata:roundings=1"

	lowLoad, middleLoad, highLoad = "20%", "50%", "80%"
	// largeCluster names the scenario with the paper's 5,000 edges.
	largeCluster = "mixed-5000"
)

// The values of the sweeps. Each list rises.
var (
	workloadNames = []string{"facebook", "google", "mixed"}
	// typical holds the policies of Table 3, and keeping their + forms.
	typical = []string{"delay", "aggregation", "flutter", localopt}
	keeping = spell("%s+", typical)
	others  = append([]string{"locality"}, typical...)

	thresholds = strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11")
	loads      = []string{lowLoad, middleLoad, highLoad}
	skews      = []string{"0", "0.64", "1.28"}
	epsilons   = []string{"0", "4", "16", "64"}
	links      = []string{"20MB/s", "35MB/s", "50MB/s"}
	slots      = []string{"3", "6", "12"}
	jobSizes   = []string{"10", "40", "160"}
	// reuses are those of sequences of several lengths over the same number of sets.
	reuses = []float64{1, 3.2, 16}

	byThreshold = spell("frequency+:threshold=%s", thresholds)
	byEpsilon   = spell("rundata:epsilon=%s", epsilons)
)

func spell(pattern string, values []string) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = fmt.Sprintf(pattern, value)
	}
	return out
}

// study is the runs behind one table or figure, which share a result folder.
type study struct {
	name     string
	requests []experiment.Request
}

func sweep(axes ...string) string { return "sweep=[" + strings.Join(axes, ", ") + "]" }

func over(key string, values ...string) string {
	return fmt.Sprintf("{key: %s, values: [%s]}", key, strings.Join(values, ", "))
}

// lengths returns the number of jobs for each of reuses.
func lengths(jobs int) []string {
	counts := make([]string, len(reuses))
	for i, reuse := range reuses {
		counts[i] = strconv.Itoa(int(float64(jobs) / 3.2 * reuse))
	}
	return counts
}

// studies changes nothing in the stock scenarios but their length and what a figure varies.
func studies(jobs int) []study {
	count := fmt.Sprint("jobs.count=", jobs)
	mixed := func(policies []string, overrides ...string) experiment.Request {
		return experiment.Request{Scenarios: []string{"mixed"}, Policies: policies, Overrides: overrides}
	}
	one := func(name string, policies []string, overrides ...string) study {
		return study{name, []experiment.Request{mixed(policies, append([]string{count}, overrides...)...)}}
	}
	with := func(policies ...string) []string { return append(slices.Clone(policies), rundata) }

	// In the paper a longer sequence comes back to the same data.
	sequences := study{name: "fig12b"}
	for i, length := range lengths(jobs) {
		sequences.requests = append(sequences.requests,
			mixed(with(aggregation), fmt.Sprint("jobs.reuse=", reuses[i]), sweep(over("jobs.count", length))))
	}
	return []study{
		{"headline", []experiment.Request{
			{Scenarios: workloadNames, Policies: with(others...), Overrides: []string{count}},
			mixed(with(localopt), "name="+largeCluster, "topology.edges=5000", fmt.Sprint("jobs.count=", 8*jobs)),
		}},
		one("table3", slices.Concat(typical, keeping)),
		one("table4", byThreshold, "jobs.utilisation="+highLoad),
		{"fig10", []experiment.Request{
			mixed(with(), count, sweep(over("jobs.utilisation", lowLoad))),
			mixed(with("delay", "flutter", frequency), count, sweep(over("jobs.utilisation", highLoad))),
		}},
		one("fig11a", with(byEpsilon...), sweep(over("data.skew", skews...))),
		one("fig11b", with(keeping...), sweep(over("data.skew", skews...))),
		one("fig11c", with(keeping...), sweep(over("topology.link", links...))),
		// At a fixed utilisation, more slots would bring more work. This gap gives 50% on the stock cluster.
		one("fig11d", with(), "jobs.gap=3.7s", sweep(over("topology.cores", slots...), over("topology.link", links...))),
		one("fig12a", with(localopt), sweep(over("jobs.utilisation", loads...))),
		sequences,
		one("fig12c", with(localopt), sweep(over("jobs.sizes", jobSizes...))),
		one("fig12d", with(oneRounding)),
	}
}
