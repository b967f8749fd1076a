package reproduce

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"rundata/orchestrator/results"
)

type unit string

const (
	shares  unit = "share"
	seconds unit = "s"
)

func (u unit) scale() (factor float64, suffix string) {
	if u == shares {
		return 100, "%"
	}
	return 1, " s"
}

func (u unit) format(value float64) string {
	factor, suffix := u.scale()
	return strings.TrimSuffix(fmt.Sprintf("%.1f", factor*value), ".0") + suffix
}

func (u unit) interval(e results.Estimate) string {
	factor, suffix := u.scale()
	return fmt.Sprintf("%.1f ± %.1f%s", factor*e.Mean, factor*e.CI95, suffix)
}

// Print writes the paper's two tables beside ours, and every claim with its conclusion.
func (r Result) Print(w io.Writer) error {
	d := r.data
	gains := newTable("Policy", "Without +", "With +", "Gain", "The paper")
	for _, policy := range typical {
		time := func(policy string) string {
			return seconds.interval(results.NewEstimate(d.time("table3", "mixed", policy)))
		}
		paper := ""
		if gain, printed := paperGains[policy]; printed {
			paper = shares.format(gain)
		}
		gains.AppendRow(table.Row{policy, time(policy), time(policy + "+"), shares.interval(results.NewEstimate(d.gainOfKeeping(policy))), paper})
	}

	times := newTable("Threshold", "Ours", "The paper")
	for i, policy := range byThreshold {
		times.AppendRow(table.Row{thresholds[i], seconds.interval(results.NewEstimate(d.time("table4", "mixed", policy))), seconds.format(paperThresholdTimes[i])})
	}

	count := map[Conclusion]int{}
	claims := newTable("Source", "Claim", "The paper", "Holds if", "Ours", "Verdict", "Deciding case")
	for _, f := range r.Findings {
		claims.AppendRow(table.Row{f.Source, f.Claim, f.Paper, f.Rule, f.Unit.interval(f.Ours), f.Conclusion, f.Case})
		count[f.Conclusion]++
	}
	_, err := fmt.Fprintf(w, `Table 3: mean job time at 50%% utilisation
%s

Table 4: mean job time of frequency+ at 80%% utilisation
%s

The paper's claims, with our means over %d seeds ± their 95%% confidence intervals
%s
Of %d claims, %d hold and %d fail. For %d the interval is too wide to tell.
docs/reproduction.md gives the assumptions and the causes.
`, gains.Render(), times.Render(), r.Seeds, claims.Render(), len(r.Findings), count[Holds], count[Fails], count[Unclear])
	return err
}

func newTable(header ...any) table.Writer {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(header)
	return t
}
