package twin

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"rundata/orchestrator/results"
)

// WriteText prints a row for each pair.
func (c Comparison) WriteText(w io.Writer) error {
	var rows []table.Row
	note, standIns := "", ""
	for _, p := range c.Pairs {
		seed := fmt.Sprint(p.Seeds[0])
		if len(p.Seeds) > 1 {
			seed = fmt.Sprintf("mean of %d", len(p.Seeds))
		}
		testbed := results.Seconds(p.Testbed)
		if !p.Faithful {
			testbed += results.UnfaithfulMark
			note = results.UnfaithfulMark + " The run on containers was unfaithful; its summary.json says why.\n"
		}
		line := fmt.Sprintf("%s is Spark's own scheduler, and was simulated as %s.\n", p.Policy, p.SimulatedAs)
		if p.SimulatedAs != "" && !strings.Contains(standIns, line) {
			standIns += line
		}
		agreement := "ok"
		if !p.Agree {
			agreement = "too far"
		}
		rows = append(rows, table.Row{
			p.point, p.Policy, seed, testbed, results.Seconds(p.Simulated),
			fmt.Sprintf("%+.1f%%", 100*p.Difference), fmt.Sprintf("%.0f%%", 100*p.Tolerance), agreement,
		})
	}
	header := table.Row{"scenario", "policy", "seed", "containers", "simulator", "difference", "allowed", ""}
	_, err := fmt.Fprintf(w, "Mean job time in seconds\n%s\n%s", results.Table(header, rows), standIns+note)
	return err
}
