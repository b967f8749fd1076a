package workloads

import (
	"cmp"
	"fmt"
	"strings"

	"rundata/topologies"
	"rundata/topologies/strict"
)

const (
	maxReducers = 100_000
	// usualMostReducers bounds a number that follows the job's size, unless the scenario does.
	usualMostReducers = 1000
)

var (
	parseReducers     = strict.Between(strict.Int, 1, maxReducers)
	parseBytesPerTask = strict.Between(topologies.ParseSize, 1e3, 1e15)
	parseOutputShare  = strict.Between(topologies.ParseShare, 1e-6, 100)

	reducerKeys = []string{"tasks", "bytes_per_task", "speed", "skew", "command"}
)

// Shuffle is jobs.reduce: that jobs end in reducers, and what holds where a stage does not say.
type Shuffle struct {
	Reducers
	// Output is that of maps.
	Output    OutputSize
	Placement ReducerRule
}

// Reducers is what a scenario states of a stage's reducers. A zero field is not stated.
type Reducers struct {
	// Tasks is how many there are, or with BytesPerTask the most.
	Tasks        int
	BytesPerTask topologies.Size
	Speed        topologies.Rate
	// Skew is the Zipf exponent of the partitions' sizes.
	Skew    *float64
	Command string
}

// or fills in what r does not state. r may be nil.
func (r *Reducers) or(defaults Reducers) Reducers {
	if r == nil {
		return defaults
	}
	return Reducers{
		Tasks:        cmp.Or(r.Tasks, defaults.Tasks),
		BytesPerTask: cmp.Or(r.BytesPerTask, defaults.BytesPerTask),
		Speed:        cmp.Or(r.Speed, defaults.Speed),
		Skew:         cmp.Or(r.Skew, defaults.Skew),
		Command:      cmp.Or(r.Command, defaults.Command),
	}
}

// OutputSize is what a scenario states of a stage's output. At most one field is set.
type OutputSize struct {
	Share float64
	// Real asks for the size that it really has, and Trace for the one that the job's trace recorded.
	Real, Trace bool
}

// wholeInput is the size of an output that is not stated. Summing never adds to
// counts, so it has room for what a reducer with no command puts out.
var wholeInput = OutputSize{Share: 1}

// String gives the size as a scenario writes it, or "" if it is not stated.
func (o OutputSize) String() string {
	switch {
	case o.Real:
		return "real"
	case o.Trace:
		return "trace"
	}
	return textIf(o.Share != 0, topologies.Share(o.Share))
}

func parseOutput(text string) (OutputSize, error) {
	switch {
	case strings.EqualFold(text, "real"):
		return OutputSize{Real: true}, nil
	case strings.EqualFold(text, "trace"):
		return OutputSize{Trace: true}, nil
	case !strings.ContainsAny(text, "0123456789"):
		return OutputSize{}, fmt.Errorf("%s is not an output's size; write a share of the input, as in 30%%, or real or trace",
			strict.Quote(text))
	}
	share, err := parseOutputShare(text)
	return OutputSize{Share: float64(share)}, err
}

// readShuffle also takes none, so that a flag or a sweep can leave out what a file has.
func readShuffle(v strict.Value) *Shuffle {
	if !v.Present() || v.IsScalar() && strings.EqualFold(v.Label(), "none") {
		return nil
	}
	m := v.Mapping(append([]string{"output", "placement"}, reducerKeys...)...)
	return &Shuffle{
		Reducers:  readReducers(m),
		Output:    strict.Read(m.Get("output"), OutputSize{}, parseOutput),
		Placement: strict.Read(m.Get("placement"), InDatacenter, strict.OneOf(InDatacenter, ByInput, BySlots)),
	}
}

func readReducers(m strict.Mapping) Reducers {
	r := Reducers{
		Tasks:        strict.Read(m.Get("tasks"), 0, parseReducers),
		BytesPerTask: strict.Read(m.Get("bytes_per_task"), 0, parseBytesPerTask),
		Speed:        strict.Read(m.Get("speed"), 0, parseSpeed),
		Command:      strict.ReadExact(m.Get("command"), parseArgument),
	}
	if skew, given := readGood(m.Get("skew"), parseSkew); given {
		r.Skew = &skew
	}
	return r
}

type reducersEntry struct {
	Tasks        int      `yaml:"tasks,omitempty"`
	BytesPerTask string   `yaml:"bytes_per_task,omitempty"`
	Speed        string   `yaml:"speed,omitempty"`
	Skew         *float64 `yaml:"skew,omitempty"`
	Command      quoted   `yaml:"command,omitempty"`
}

func (r *Reducers) entry() *reducersEntry {
	if r == nil {
		return nil
	}
	out := &reducersEntry{
		Tasks: r.Tasks, BytesPerTask: textIf(r.BytesPerTask != 0, r.BytesPerTask),
		Skew: r.Skew, Command: quoted(r.Command),
	}
	if r.Speed != 0 {
		out.Speed = r.Speed.ByteString()
	}
	return out
}

type shuffleEntry struct {
	Reducers  reducersEntry `yaml:",inline"`
	Output    string        `yaml:"output,omitempty"`
	Placement ReducerRule   `yaml:"placement"`
}

func (s *Shuffle) entry() *shuffleEntry {
	if s == nil {
		return nil
	}
	return &shuffleEntry{*s.Reducers.entry(), s.Output.String(), s.Placement}
}
