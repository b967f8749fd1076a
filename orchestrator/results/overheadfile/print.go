package overheadfile

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"rundata/orchestrator/results"
)

// WriteText prints each point's tables.
func (r Report) WriteText(w io.Writer) error {
	var out strings.Builder
	row := func(name string, s Spread) table.Row {
		cell := func(value float64) string { return fmt.Sprintf("%.2f", value) }
		return table.Row{name, cell(s.Median), cell(s.Mean), cell(s.P99), cell(s.Max)}
	}
	for _, p := range r.Points {
		fmt.Fprintf(&out, "%v: %d pairs of tasks, %d kept batches\n", p.Setting, p.Pairs, p.On.Batches)
		fmt.Fprintln(&out, results.Table(table.Row{"", "median", "mean", "p99", "max"}, []table.Row{
			row("µs a batch keeping, on", p.On.KeepUS), row("                    off", p.Off.KeepUS),
			row("µs a batch computing, on", p.On.ComputeUS), row("                      off", p.Off.ComputeUS),
			row("µs a batch waiting, on", p.On.WaitUS), row("                    off", p.Off.WaitUS),
			row("ms a block writing", p.WriteMS), row("ms a block verifying", p.VerifyMS), row("ms a block renaming", p.RenameMS),
		}))
		fmt.Fprintf(&out, "On less off, with 95%% intervals:\n  task time                 %s %% of %.3f s\n", p.SlowdownPct, p.Off.MeanTaskS)
		fmt.Fprintf(&out, "  keeping and computing     %s µs a batch\n  the engine's CPU time     %s µs a batch\n", p.WorkPerBatchUS, p.CPUPerBatchUS)
		fmt.Fprintf(&out, "Page faults a batch: %.2f on, %.2f off. A kept block took %.1f MB of memory and %.1f MB of disk.\n",
			p.On.PageFaultsPerBatch, p.Off.PageFaultsPerBatch, float64(p.HeldBytes)/1e6, float64(p.SpilledBytes)/1e6)
		fmt.Fprintf(&out, "Tasks read at %.0f%% of the link's rate, and the host had %.0f%% of its CPU to spare.\n\n", 100*p.LinkReached, 100*p.SpareCPU)
	}
	fmt.Fprintf(&out, "Reading the clock costs %.3f µs, which keeping includes twice and the others once.\n", r.TimerUS)
	_, err := io.WriteString(w, out.String())
	return err
}

func (i Interval) String() string {
	return fmt.Sprintf("%+.2f (%+.2f to %+.2f)", i.Mean, i.Low, i.High)
}
