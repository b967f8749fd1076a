package policytest

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Status is how a case ended.
type Status string

// The statuses. A case ends at its first fault.
const (
	OK Status = "ok"
	// Illegal is a placement, figure or wake-up time that the core refused.
	Illegal Status = "illegal"
	// Starved is tasks left waiting for ever.
	Starved Status = "starved"
	// Unrepeatable is different answers to one seed.
	Unrepeatable Status = "unrepeatable"
	// NoAnswer is a crash, an error or stray output in the middle of a run.
	NoAnswer Status = "no-answer"
	// After NoStart and Hung, the other cases are Skipped.
	NoStart Status = "no-start"
	Hung    Status = "hung"
	Skipped Status = "skipped"
)

// Report is what [Run] found.
type Report struct {
	Format int      `json:"format"`
	Policy string   `json:"policy"`
	Seed   uint64   `json:"seed"`
	Cases  []Result `json:"cases"`
}

// Result is what one case found.
type Result struct {
	Name    string `json:"name"`
	About   string `json:"about"`
	Status  Status `json:"verdict"`
	Problem string `json:"problem,omitempty"`
	// Stderr is the end of the policy's standard error when the problem came up.
	Stderr string `json:"stderr,omitempty"`

	// Calls counts the first run's answered calls. Their times include the round trip.
	Calls    int     `json:"calls"`
	MedianMs float64 `json:"median_ms,omitempty"`
	MaxMs    float64 `json:"max_ms,omitempty"`
}

func (r *Result) timeCalls(took []time.Duration) {
	if r.Calls = len(took); r.Calls > 0 {
		slices.Sort(took)
		r.MedianMs = float64(took[(r.Calls-1)/2]+took[r.Calls/2]) / 2 / float64(time.Millisecond)
		r.MaxMs = float64(took[r.Calls-1]) / float64(time.Millisecond)
	}
}

// Passed reports whether every case ran and found no fault.
func (r Report) Passed() bool { return len(r.Cases) > 0 && r.passes() == len(r.Cases) }

func (r Report) passes() (count int) {
	for _, c := range r.Cases {
		if c.Status == OK {
			count++
		}
	}
	return count
}

// MarshalJSON adds the key "passed".
func (r Report) MarshalJSON() ([]byte, error) {
	type fields Report
	return json.Marshal(struct {
		fields
		Passed bool `json:"passed"`
	}{fields(r), r.Passed()})
}

// WriteText writes a table of the cases, and then each problem once.
func (r Report) WriteText(w io.Writer) error {
	var out strings.Builder
	out.WriteString(r.table() + "\n")
	shown := map[string]bool{"": true}
	for _, c := range r.Cases {
		if shown[c.Problem] {
			continue
		}
		fmt.Fprintf(&out, "\n%s (%s):\n  %s\n", c.Name, c.About, c.Problem)
		if !shown[c.Stderr] {
			fmt.Fprintf(&out, "  the end of its standard error:\n    %s\n", strings.ReplaceAll(c.Stderr, "\n", "\n    "))
		}
		shown[c.Problem], shown[c.Stderr] = true, true
	}
	fmt.Fprintf(&out, "\npolicy %s passed %d of %d cases\n", r.Policy, r.passes(), len(r.Cases))
	_, err := io.WriteString(w, out.String())
	return err
}

func (r Report) table() string {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.SetColumnConfigs([]table.ColumnConfig{{Number: 4, Align: text.AlignRight}, {Number: 5, Align: text.AlignRight}})
	t.AppendHeader(table.Row{"Case", "Verdict", "Calls", "Median ms", "Longest ms"})
	for _, c := range r.Cases {
		row := table.Row{c.Name, c.Status, c.Calls}
		if c.Calls > 0 {
			row = append(row, fmt.Sprintf("%.2f", c.MedianMs), fmt.Sprintf("%.2f", c.MaxMs))
		}
		t.AppendRow(row)
	}
	return t.Render()
}
