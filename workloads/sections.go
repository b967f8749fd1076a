package workloads

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"rundata/topologies"
	"rundata/topologies/strict"
)

const (
	maxSets     = 1_000_000
	maxBlocks   = 10_000_000
	maxJobs     = 1_000_000
	maxTasks    = 20_000_000
	maxPolicies = 100
	maxTime     = 1000 * time.Hour
)

var (
	parseSets      = strict.Between(strict.Int, 1, maxSets)
	parseBlocks    = strict.Between(strict.Int, 1, maxBlocks)
	parseBlockSize = strict.Between(topologies.ParseSize, 1e3, 1<<30)
	parseSkew      = strict.Between(strict.Float, 0, 10)
	parseWeight    = strict.Between(strict.Float, 0, 1e9)
	parseSpeed     = strict.Between(topologies.ParseRate, 1e3, 100e9)
	parseJobs      = strict.Between(strict.Int, 1, maxJobs)
	parseGap       = strict.Between(strict.Duration, 0, maxTime)
	parseMeanTime  = strict.Between(strict.Duration, time.Microsecond, maxTime)
)

// readData takes the topology, and where it was given, to check the weights.
func readData(m strict.Mapping, t topologies.Topology, given strict.Value) Data {
	d := Data{
		Sets:      strict.Read(m.Get("sets"), 1, parseSets),
		Blocks:    strict.Read(m.Need("blocks", "85"), 0, parseBlocks),
		BlockSize: strict.Read(m.Need("block_size", "10.4MB"), 0, parseBlockSize),
		Placement: strict.Read(m.Get("placement"), Even, strict.OneOf(Even, Zipf, Weighted)),
	}
	if total := int64(d.Sets) * int64(d.Blocks); total > maxBlocks {
		m.Get("blocks").Against(m.Get("sets")).Problemf("%d sets of %d blocks are %d blocks; the limit is %d", d.Sets, d.Blocks, total, maxBlocks)
	}
	if d.Placement == Zipf {
		d.Skew = strict.Read(m.Get("skew"), 1, parseSkew)
	} else {
		refuseUnused(m, "skew", Zipf, d.Placement)
	}
	if d.Placement == Weighted {
		d.Weights = readWeights(m.NeedFor(m.Get("placement"), "weights", "[8, 2, 2]"), t, given)
	} else {
		refuseUnused(m, "weights", Weighted, d.Placement)
	}
	return d
}

// refuseUnused refuses a key that the placement would ignore. A flag that
// switches the placement may leave the file's key behind.
func refuseUnused(data strict.Mapping, key string, owner, chosen Placement) {
	v := data.Get(key)
	leftBehind := data.Get("placement").Overridden() && !v.Overridden()
	if v.Present() && chosen != "" && !leftBehind {
		v.Problemf("has no effect when the placement is %s; remove it, or set data.placement to %s", chosen, owner)
	}
}

func readWeights(v strict.Value, t topologies.Topology, given strict.Value) []float64 {
	var weights []float64
	zeros := 0
	for _, item := range v.List(topologies.MaxEdges) {
		weights = append(weights, strict.Read(item, 0, func(text string) (float64, error) {
			weight, err := parseWeight(text)
			if err == nil && weight == 0 {
				zeros++
			}
			return weight, err
		}))
	}
	if len(weights) == 0 {
		return nil
	}
	if zeros == len(weights) {
		v.Problemf("every weight is 0; give at least one edge a share")
	}
	if len(t.Nodes) > 0 && len(weights) != len(t.Edges()) {
		v.Against(given).Problemf("there are %d weights, but topology %s has %d edges; give data.weights one for each edge, or set data.placement to even",
			len(weights), t.Name, len(t.Edges()))
	}
	return weights
}

func readWorkload(v strict.Value) Workload {
	m := v.Mapping("speed")
	return Workload{Speed: strict.Read(m.Need("speed", "2.6MB/s"), 0, parseSpeed)}
}

// readJobs takes the blocks in a set, and where they were given, to count the tasks.
func readJobs(v strict.Value, blocks int, given strict.Value) Jobs {
	m := v.Mapping("count", "arrival", "gap")
	j := Jobs{
		Count:   strict.Read(m.Need("count", "10"), 0, parseJobs),
		Arrival: strict.Read(m.Get("arrival"), AfterPrevious, strict.OneOf(AfterPrevious, Fixed, Poisson)),
	}
	switch j.Arrival {
	case Fixed:
		j.Gap = strict.Read(m.NeedFor(m.Get("arrival"), "gap", "30s"), 0, parseGap)
	case Poisson:
		j.Gap = strict.Read(m.NeedFor(m.Get("arrival"), "gap", "30s"), 0, parseMeanTime)
	default:
		j.Gap = strict.Read(m.Get("gap"), 0, parseGap)
	}
	if tasks := int64(j.Count) * int64(blocks); tasks > maxTasks {
		m.Get("count").Against(given).Problemf("%d jobs of %d blocks are %d tasks; the limit is %d", j.Count, blocks, tasks, maxTasks)
	}
	return j
}

func readPolicies(v strict.Value) []string {
	if !v.Present() {
		return []string{"locality", "delay", "aggregation", "localopt", "rundata"}
	}
	var policies []string
	for _, item := range v.List(maxPolicies) {
		policies = append(policies, readPolicy(item, policies))
	}
	return policies
}

func readPublished(v strict.Value) []Published {
	var figures []Published
	var policies []string
	for _, item := range v.List(maxPolicies) {
		m := item.Mapping("policy", "mean_job_time")
		policy := readPolicy(m.Need("policy", "rundata"), policies)
		policies = append(policies, policy)
		figures = append(figures, Published{policy, strict.Read(m.Need("mean_job_time", "26s"), 0, parseMeanTime)})
	}
	return figures
}

// strayOption matches what is left when YAML splits [name:a=1,b=2] at its comma.
var strayOption = regexp.MustCompile(`^\w+=`)

// readPolicy checks only the form: which policies exist is the orchestrator's to say.
func readPolicy(v strict.Value, earlier []string) string {
	if v.IsMapping() {
		v.Problemf(`expected a policy; write its options with no space after the colon, as in "delay:to=dc"`)
		return ""
	}
	return strict.Read(v, "", func(text string) (string, error) {
		switch {
		case text == "" || len(text) > 1000 || strings.ContainsFunc(text, unicode.IsControl):
			return "", fmt.Errorf("%s is not a policy; write a name or a path on one line, in up to 1000 bytes", strict.Quote(text))
		case strayOption.MatchString(text):
			return "", fmt.Errorf(`%s is an option with no policy; quote a policy that has commas, as in "rundata:slots=drawn,ties=own"`, strict.Quote(text))
		case slices.Contains(earlier, text):
			return "", fmt.Errorf("%s is listed twice; remove one", strict.Quote(text))
		}
		return text, nil
	})
}
