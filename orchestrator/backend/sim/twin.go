package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/jedib0t/go-pretty/v6/table"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/plugins"
	"rundata/orchestrator/results"
	"rundata/workloads"
)

// How far a simulated mean job time may be from the containers', as a share of theirs.
const (
	tolerance = 0.05
	// One run of delay turns on the order of simultaneous events. The mean of
	// severalSeeds is held to the usual tolerance.
	delayTolerance = 0.10
	severalSeeds   = 3
)

// Twin is the runs of a result folder from containers, ready to be simulated.
type Twin struct {
	runs   []results.Run
	trials []experiment.Trial
}

// OpenTwin reads a folder's runs, each with its saved scenario, policy and seed, and
// with the time that its moves took, which depends on its host and its scale.
func OpenTwin(dir string) (Twin, error) {
	summary, err := results.ReadSummary(dir)
	switch {
	case err != nil:
		return Twin{}, err
	case summary.Backend != results.Testbed:
		return Twin{}, fmt.Errorf("%s is not from containers; name a folder that `rundata run` wrote", dir)
	case len(summary.Runs) == 0:
		return Twin{}, fmt.Errorf("%s holds no finished run", dir)
	}
	moveTimes, err := measuredMoveTimes(dir)
	if err != nil {
		return Twin{}, err
	}
	twin := Twin{runs: summary.Runs}
	for _, run := range summary.Runs {
		if !filepath.IsLocal(run.ScenarioFile) || !(run.MeanJCT > 0) {
			return Twin{}, fmt.Errorf("%s: run %d lacks a mean job time, or a scenario file inside the folder", dir, run.ID)
		}
		scenario, scenarioErr := workloads.Load(filepath.Join(dir, run.ScenarioFile), nil)
		spec, specErr := plugins.Parse(run.Policy)
		if err := errors.Join(scenarioErr, specErr, Check(scenario)); err != nil {
			return Twin{}, fmt.Errorf("%s: run %d: %w", dir, run.ID, err)
		}
		if len(summary.Corpus) > 0 && len(scenario.Data.BlockSizes) == 0 {
			return Twin{}, fmt.Errorf("%s was run with --corpus by a release that did not save the blocks' sizes; run it again", dir)
		}
		scenario.Seed = run.Seed
		if measured, moved := moveTimes[run.ID]; moved {
			scenario.Data.MoveTime = &measured
		}
		twin.trials = append(twin.trials, experiment.Trial{Scenario: scenario, Policy: spec})
	}
	return twin, nil
}

// Comparison is the outcome of [Twin.Compare].
type Comparison struct {
	Agree bool   `json:"agree"`
	Pairs []Pair `json:"pairs"`
}

// Pair is a mean job time on both back ends, of one seed or averaged over several.
type Pair struct {
	Scenario  string           `json:"scenario"`
	Setting   results.Settings `json:"setting,omitempty"`
	Policy    string           `json:"policy"`
	Seeds     []uint64         `json:"seeds"`
	Testbed   float64          `json:"testbed_s"`
	Simulated float64          `json:"sim_s"`
	// Difference and Tolerance are shares of Testbed.
	Difference float64 `json:"difference"`
	Tolerance  float64 `json:"tolerance"`
	Agree      bool    `json:"agree"`
	Faithful   bool    `json:"faithful"`

	point string
}

// Compare simulates every run.
func (t Twin) Compare(ctx context.Context) (Comparison, error) {
	defer experiment.RemoveBuilds(t.trials)
	if err := experiment.BuildPolicies(ctx, t.trials); err != nil {
		return Comparison{}, err
	}
	simulated, next := map[string]float64{}, 0
	err := RunAll(ctx, t.trials, func(trial experiment.Trial, record results.Record, err error) error {
		if err != nil {
			return fmt.Errorf("simulate %v: %w", trial.Name(), err)
		}
		simulated[t.runs[next].String()] = results.Summarise(record).MeanJCT
		next++
		return nil
	})
	if err != nil {
		return Comparison{}, err
	}

	c := Comparison{Agree: true}
	add := func(runs []results.Run, tolerance float64) {
		p := newPair(runs, simulated, tolerance)
		c.Pairs, c.Agree = append(c.Pairs, p), c.Agree && p.Agree
	}
	for _, group := range results.Groups(t.runs) {
		each, isDelay := tolerance, plugins.TraitsOf(group.Policy).OrderSensitive
		if isDelay {
			each = delayTolerance
		}
		for i := range group.Runs {
			add(group.Runs[i:i+1], each)
		}
		if isDelay && len(group.Runs) >= severalSeeds {
			add(group.Runs, tolerance)
		}
	}
	return c, nil
}

func newPair(runs []results.Run, simulated map[string]float64, tolerance float64) Pair {
	first := runs[0]
	p := Pair{Scenario: first.Scenario, Setting: first.Setting, Policy: first.Policy, Tolerance: tolerance, Faithful: true, point: first.Point()}
	for _, run := range runs {
		p.Seeds = append(p.Seeds, run.Seed)
		p.Testbed += run.MeanJCT / float64(len(runs))
		p.Simulated += simulated[run.String()] / float64(len(runs))
		p.Faithful = p.Faithful && run.Checks != nil && run.Faithful
	}
	p.Difference = p.Simulated/p.Testbed - 1
	p.Agree = math.Abs(p.Difference) <= tolerance
	return p
}

// WriteText prints a row for each pair.
func (c Comparison) WriteText(w io.Writer) error {
	var rows []table.Row
	note := ""
	for _, p := range c.Pairs {
		seed, testbed, verdict := fmt.Sprint(p.Seeds[0]), results.Seconds(p.Testbed), "ok"
		if len(p.Seeds) > 1 {
			seed = fmt.Sprintf("mean of %d", len(p.Seeds))
		}
		if !p.Faithful {
			testbed, note = testbed+"*", "* The run on containers was unfaithful; its summary.json says why.\n"
		}
		if !p.Agree {
			verdict = "too far"
		}
		rows = append(rows, table.Row{
			p.point, p.Policy, seed, testbed, results.Seconds(p.Simulated),
			fmt.Sprintf("%+.1f%%", 100*p.Difference), fmt.Sprintf("%.0f%%", 100*p.Tolerance), verdict,
		})
	}
	header := table.Row{"scenario", "policy", "seed", "containers", "simulator", "difference", "allowed", ""}
	_, err := fmt.Fprintf(w, "Mean job time in seconds\n%s\n%s", results.Table(header, rows), note)
	return err
}
