package workloads

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"rundata/topologies"
	"rundata/topologies/strict"
	"rundata/workloads/work"
)

const (
	maxWorkloads = 20
	maxArgument  = 4096
)

var (
	parseSpeed         = strict.Between(topologies.ParseRate, 1e3, 100e9)
	parseShape         = strict.Between(strict.Float, 1.01, 10)
	parseCap           = strict.Between(strict.Float, 1.01, 1e6)
	parseEstimateError = strict.Between(topologies.ParseShare, 0, 0.99)
)

// ParseSpeed reads how fast a datacenter core works.
func ParseSpeed(text string) (topologies.Rate, error) { return parseSpeed(text) }

// Workload is what a task does with its block, and how long that takes.
type Workload struct {
	Name string
	Work work.Spec
	// Reducer, if set, is the command of the reducers that read its maps' output.
	Reducer string
	// Share is the part of the jobs that are dealt this workload. If every
	// workload's is 0, the parts are equal.
	Share float64
	// Speed is how fast one datacenter core does the work, on average.
	Speed topologies.Rate
	// Shape is that of the Pareto distribution of task times, or 0 if they are
	// not drawn. Cap is the longest possible time over the shortest.
	Shape, Cap float64
	// EstimateError is the most by which an estimate misses a drawn time, as a share of it.
	EstimateError float64
}

// TopSpeed is the speed of the fastest workload.
func (s Scenario) TopSpeed() topologies.Rate {
	var top topologies.Rate
	for _, w := range s.Workloads {
		top = max(top, w.Speed)
	}
	return top
}

func (s Scenario) hasShares() bool {
	return slices.ContainsFunc(s.Workloads, func(w Workload) bool { return w.Share > 0 })
}

func (s Scenario) workloadNames() (names []string) {
	for _, w := range s.Workloads {
		names = append(names, w.Name)
	}
	return names
}

// readWorkloads reads one workload, or a list of them.
func readWorkloads(v strict.Value) []Workload {
	keys := []string{"name", "kind", "pattern", "command", "reducer", "speed", "times", "shape", "cap", "estimate_error"}
	if !v.IsList() {
		return []Workload{readWorkload(v.Mapping(keys...))}
	}
	var list []Workload
	total, shared, good := 0.0, false, true
	for _, item := range v.List(maxWorkloads) {
		m := item.Mapping(append(keys, "share")...)
		w := readWorkload(m)
		if w.Name != "" && slices.ContainsFunc(list, func(other Workload) bool { return other.Name == w.Name }) {
			m.Get("name").Problemf("two workloads are named %s; give each a name of its own", strict.Quote(w.Name))
		}
		if m.Has("share") {
			part, ok := readGood(m.Get("share"), parsePart)
			w.Share = float64(part)
			total, shared, good = total+w.Share, true, good && ok
		}
		list = append(list, w)
	}
	if shared && good {
		addsUp(v, total)
	}
	return list
}

// checkShares refuses a workload that no job would run because its share was forgotten.
func (s Scenario) checkShares(workloads strict.Value, stages []Stage) {
	if !s.hasShares() {
		return
	}
	for i, item := range workloads.List(maxWorkloads) {
		if item.IsMapping() && !item.Has("share") && !slices.ContainsFunc(stages, func(stage Stage) bool { return stage.Workload == i }) {
			item.Problemf("no job would run it, as others have a share and it has none; give it one, or name it in a stage")
		}
	}
}

func addsUp(list strict.Value, total float64) bool {
	whole := math.Abs(total-1) <= 1e-9
	if !whole {
		list.Problemf("the shares add up to %.10g%%; make them 100%%", 100*total)
	}
	return whole
}

func readWorkload(m strict.Mapping) Workload {
	w := Workload{Work: readWork(m), Speed: strict.Read(m.Need("speed", "2.6MB/s"), 0, parseSpeed)}
	w.Name = strict.Read(m.Get("name"), string(w.Work.Kind), strict.Name)
	if w.Work.Kind == work.Command {
		w.Reducer = strict.ReadExact(m.Get("reducer"), parseArgument)
	} else if w.Work.Kind != "" {
		const when = "when the kind is %s; set kind to command, or give jobs.reduce.command"
		refuseUnused(m, m.Get("kind"), fmt.Sprintf(when, w.Work.Kind), "reducer")
	}
	switch strict.Read(m.Get("times"), "fixed", strict.OneOf("fixed", "pareto")) {
	case "pareto":
		w.Shape = strict.Read(m.Get("shape"), 1.259, parseShape)
		w.Cap = strict.Read(m.Get("cap"), 40, parseCap)
		w.EstimateError = float64(strict.Read(m.Get("estimate_error"), 0.2, parseEstimateError))
	case "fixed":
		refuseUnused(m, m.Get("times"), "when task times are fixed; remove it, or set workload.times to pareto", "shape", "cap", "estimate_error")
	}
	return w
}

func readWork(m strict.Mapping) work.Spec {
	kind := m.Get("kind")
	spec := work.Spec{Kind: strict.Read(kind, work.WordCount, strict.OneOf(work.WordCount, work.Grep, work.Pairs, work.Command))}
	argument := func(of work.Kind, key, example string, parse func(string) (string, error)) string {
		if spec.Kind == of {
			return strict.ReadExact(m.NeedFor(kind, key, example), parse)
		}
		if spec.Kind != "" {
			refuseUnused(m, kind, fmt.Sprintf("when the kind is %s; remove it, or set kind to %s", spec.Kind, of), key)
		}
		return ""
	}
	spec.Pattern = argument(work.Grep, "pattern", "'^ERROR'", parsePattern)
	spec.Command = argument(work.Command, "command", "cut -d, -f1", parseArgument)
	return spec
}

func parseArgument(text string) (string, error) {
	if len(text) > maxArgument || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s cannot be passed to a task; write up to %d bytes, with no NUL", strict.Quote(text), maxArgument)
	}
	return strict.Text(text)
}

func parsePattern(text string) (string, error) {
	if _, err := parseArgument(text); err != nil {
		return "", err
	}
	if strings.Contains(text, "\n") {
		return "", fmt.Errorf("%s has a line end, and matches lie within a line; write it on one line, in quotes", strict.Quote(text))
	}
	if _, err := regexp.Compile(text); err != nil {
		return "", fmt.Errorf("%s is not a regular expression in RE2's syntax: %s", strict.Quote(text),
			strict.Quote(strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
	}
	return text, nil
}

// deal gives the jobs their workloads, in the shares' proportions to within one job.
func (s Scenario) deal(jobs []Job) {
	if len(s.Workloads) < 2 {
		return
	}
	shares := slices.Repeat([]float64{1}, len(s.Workloads))
	if s.hasShares() {
		for i, w := range s.Workloads {
			shares[i] = w.Share
		}
	}
	var deck []int
	for workload, count := range apportion(len(jobs), shares) {
		deck = append(deck, slices.Repeat([]int{workload}, count)...)
	}
	shuffle(deck, stream(s.Seed, "workloads"))
	for i := range jobs {
		jobs[i].Workload = deck[i]
	}
}

type workloadEntry struct {
	Name          string    `yaml:"name"`
	Share         string    `yaml:"share,omitempty"`
	Kind          work.Kind `yaml:"kind"`
	Pattern       quoted    `yaml:"pattern,omitempty"`
	Command       quoted    `yaml:"command,omitempty"`
	Reducer       quoted    `yaml:"reducer,omitempty"`
	Speed         string    `yaml:"speed"`
	Times         string    `yaml:"times"`
	Shape         float64   `yaml:"shape,omitempty"`
	Cap           float64   `yaml:"cap,omitempty"`
	EstimateError string    `yaml:"estimate_error,omitempty"`
}

// workloadEntries gives a list, or one workload alone so that --set workload.speed still finds it.
func (s Scenario) workloadEntries() any {
	var list []workloadEntry
	for _, w := range s.Workloads {
		out := workloadEntry{
			Name: w.Name, Share: textIf(s.hasShares(), topologies.Share(w.Share)),
			Kind: w.Work.Kind, Pattern: quoted(w.Work.Pattern), Command: quoted(w.Work.Command), Reducer: quoted(w.Reducer),
			Speed: w.Speed.ByteString(), Times: "fixed", Shape: w.Shape, Cap: w.Cap,
		}
		if w.Shape != 0 {
			out.Times, out.EstimateError = "pareto", topologies.Share(w.EstimateError).String()
		}
		list = append(list, out)
	}
	if len(list) == 1 && !s.hasShares() {
		return list[0]
	}
	return list
}
