package reproduce

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/backend/sim"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/plugins"
	"rundata/orchestrator/results"
	"rundata/orchestrator/studies/simstudy"
)

func TestMain(m *testing.M) {
	plugins.ServeIfChild()
	os.Exit(m.Run())
}

func simulate(t *testing.T, scenario, policy string, overrides ...string) results.Record {
	t.Helper()
	trials, err := experiment.Request{Scenarios: []string{scenario}, Policies: []string{policy}, Overrides: overrides, Repeat: 1}.Trials()
	require.NoError(t, err)
	record, err := sim.Run(t.Context(), trials[0])
	require.NoError(t, err)
	return record
}

func TestAShortReproductionCanBeCheckedFromItsFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("starts about 200 policy processes")
	}
	result, err := Run(t.Context(), Options{Seeds: 2, Jobs: 16, Version: "test"})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, result.Save(dir))
	read := func(name string) []byte {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return text
	}

	var saved Result
	require.NoError(t, json.Unmarshal(read("claims.json"), &saved))
	assert.Equal(t, result.Findings, saved.Findings)
	var printed strings.Builder
	require.NoError(t, result.Print(&printed))
	manual, err := os.ReadFile("../../../docs/reproduction.md")
	require.NoError(t, err)
	for _, f := range saved.Findings {
		assert.Contains(t, printed.String(), f.Unit.interval(f.Ours))
		assert.Contains(t, string(manual), fmt.Sprintf("| %s | %s | %s |", f.Claim, f.Paper, f.Rule))
	}

	// The last run of each study, shared or not, is what its saved scenario gives.
	for _, s := range studies(16) {
		summary, err := results.ReadSummary(filepath.Join(dir, s.name))
		require.NoError(t, err)
		want := last(summary.Runs)
		got := results.Summarise(simulate(t, filepath.Join(dir, s.name, want.ScenarioFile), want.Policy))
		assert.Equal(t, want.Trial, got.Trial)
		assert.Equal(t, want.MeanJCT, got.MeanJCT, s.name)
	}

	summary, err := results.ReadSummary(filepath.Join(dir, "fig11c"))
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(read("fig11c.csv")))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+len(summary.Groups))
	for _, g := range summary.Groups {
		assert.Contains(t, rows, []string{g.Policy, g.Setting[0].Value, fmt.Sprintf("%.4f", g.MeanJCT.Mean), fmt.Sprintf("%.4f", g.MeanJCT.CI95)})
	}
}

func TestAnInterruptStopsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Run(ctx, Options{Seeds: 2, Jobs: 8, Progress: func(int, int) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestABlockIsOneUploadHoweverOftenItIsSent(t *testing.T) {
	// Six jobs read twelve blocks, and the policy sends them with the third job and every later one.
	record := simulate(t, "smoke", "frequency:threshold=2", "jobs.count=6")
	m := measureOf(record)
	require.Len(t, m.uploads, 12)
	for _, u := range m.uploads {
		assert.Equal(t, upload{access: 3, accesses: 6, seconds: 6 / 2.6}, u)
	}
	assert.Equal(t, record.Jobs[0].Time(), firstJobTime(m))
	assert.Empty(t, measureOf(simulate(t, "smoke", "locality")).uploads)
}

func TestConclusions(t *testing.T) {
	for _, c := range []struct {
		rule       rule
		mean, ci95 float64
		want       Conclusion
	}{
		{about(0.4), 0.45, 0.04, Holds},
		{about(0.4), 0.45, 0.06, Unclear},
		{about(0.4), 0.55, 0.06, Unclear},
		{about(0.4), 0.55, 0.04, Fails},
		{about(0.4), 0.25, 0.04, Fails},
		{positive(shares), 0.02, 0.01, Holds},
		{positive(shares), 0, 0, Fails},
		{atLeast(0), 0, 0, Holds},
		{atMost(0.5, seconds), -3, 1, Holds},
		{atMost(0.5, seconds), 2, 1, Fails},
	} {
		assert.Equal(t, c.want, c.rule.judge(results.Estimate{Mean: c.mean, CI95: c.ci95}), "%+v", c)
	}
}

func TestTheWorstCaseDecides(t *testing.T) {
	wide, narrow, noisy, wrong := instance{"wide", sample{5, 5}}, instance{"narrow", sample{1, 1}}, instance{"noisy", sample{-9, 1}}, instance{"wrong", sample{-1, -1}}
	for want, cases := range map[string][]instance{
		"narrow holds":  {wide, narrow},
		"noisy unclear": {wide, noisy, narrow},
		"wrong fails":   {noisy, wrong, wide},
	} {
		f := claim{rule: positive(seconds), cases: cases}.judge()
		assert.Equal(t, want, fmt.Sprint(f.Case, " ", f.Conclusion))
	}
}

// Job times that say what the paper says must bear out its claims about them,
// and their inverses none, or a comparison is the wrong way round.
func TestClaimsPointThePapersWay(t *testing.T) {
	base := map[string]float64{
		"locality": 200, "delay": 150, "aggregation": 150, "flutter": 150, localopt: 100,
		"delay+": 70, aggregation: 70, "flutter+": 70, "localopt+": 73, rundata: 63, oneRounding: 65,
	}
	shift := map[string]float64{
		"fig11c 20MB/s": 0.9, "fig11d 3": 2, "fig11d 12": 0.5, "fig12a 80%": 0.9, "fig12c 160": 0.9, "fig12b 40": 2,
	}
	time := func(r run) float64 {
		policy, place := r.trial.Policy.Text, r.study+" "+r.place()
		for i := range byThreshold {
			if policy == byThreshold[i] {
				return paperThresholdTimes[i]
			}
		}
		for prefix, factor := range shift {
			if policy == rundata && strings.HasPrefix(place, prefix) {
				return factor * base[policy]
			}
		}
		return base[policy]
	}
	conclusions := func(of func(float64) float64) map[string]Conclusion {
		d := data{jobs: 8, seeds: 2}
		for _, s := range studies(d.jobs) {
			trials, err := simstudy.Trials(d.seeds, s.requests...)
			require.NoError(t, err)
			for _, trial := range trials {
				r := run{s.name, trial, len(d.measures)}
				m := measure{Run: results.Run{MeanJCT: of(time(r))}, jobTimes: []float64{of(base[trial.Policy.Text] - 55)}}
				d.runs, d.measures = append(d.runs, r), append(d.measures, m)
			}
		}
		all := map[string]Conclusion{}
		for _, c := range d.claims() {
			if c.source != "Fig. 10" && !strings.Contains(c.text, "ε") {
				all[c.text] = c.judge().Conclusion
			}
		}
		return all
	}
	agreeing, inverse := conclusions(func(x float64) float64 { return x }), conclusions(func(x float64) float64 { return 1 / x })
	require.Len(t, agreeing, 20)
	for text, conclusion := range agreeing {
		assert.Equal(t, [2]Conclusion{Holds, Fails}, [2]Conclusion{conclusion, inverse[text]}, text)
	}
}
