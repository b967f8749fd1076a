package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/results"
	"rundata/orchestrator/results/expect"
)

func TestExpectationsSetTheExitStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	const holds, fails = "expect=[{policy: rundata, faster_than: locality, by: 10%}]", "expect=[{policy: locality, faster_than: rundata}]"
	passed := rundata(t, 0, "sim", "smoke", "--set", holds, "--out", "passed")
	assert.Contains(t, passed.stdout.String(), "PASSED      smoke: rundata is at least 10% faster than locality")

	printed := decode[judgedSummary](t, rundata(t, statusFailed, "sim", "smoke", "--set", fails, "--json", "--out", "failed"))
	assert.Len(t, printed.Runs, 5)
	assert.Equal(t, "1 passed, 1 failed", printed.Expectations.Tally())
	saved, err := expect.Read("failed")
	require.NoError(t, err)
	assert.Equal(t, printed.Expectations, saved)
	rundata(t, statusFailed, "sim", "smoke", "--set", fails, "--out", "failed") // Resuming judges again.

	refused := rundata(t, statusBadInput, "sim", "smoke", "--set", holds, "--policy", "rundata", "--out", "refused")
	assert.Contains(t, refused.stderr.String(), "locality is not among the policies")
	assert.NoDirExists(t, "refused")
	rundata(t, 0, "sim", "smoke", "--set", fails, "--no-expect", "--policy", "rundata", "--out", "dropped")
	assert.NoFileExists(t, filepath.Join("dropped", "junit.xml"))
}

func TestRunRefusesASimulatedBaselineBeforeItLooksForDocker(t *testing.T) {
	noEngine(t)
	_, baseline := play(t, 0, "sim", "smoke")
	c := rundata(t, statusBadInput, "run", "smoke", "--set", "expect=[{policy: rundata, no_slower_than: "+baseline+"}]")
	assert.Contains(t, c.stderr.String(), "differs in the back end")
}

func TestTheDocumentedScenarioMeetsItsExpectations(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/ci.md")
	require.NoError(t, err)
	scenario := regexp.MustCompile("(?s)```yaml\n(# ci/nightly.yaml\n.*?)```").FindSubmatch(manual)
	require.NotNil(t, scenario)
	dir := t.TempDir()
	path := writeFile(t, dir, "nightly.yaml", string(scenario[1]))

	rundata(t, statusBadInput, "sim", path, "--out", filepath.Join(dir, "early"))
	rundata(t, 0, "sim", path, "--no-expect", "--out", filepath.Join(dir, "baseline"))
	judged := decode[judgedSummary](t, rundata(t, 0, "sim", path, "--json", "--out", filepath.Join(dir, "now")))
	assert.Equal(t, "5 passed", judged.Expectations.Tally())
	assert.Equal(t, results.Sim, judged.Backend)
}

func TestOnlyAnUnfaithfulRunAloneAsksForARetry(t *testing.T) {
	status := func(problems error, statuses ...expect.Status) int {
		var outcomes expect.Outcomes
		for _, s := range statuses {
			outcomes = append(outcomes, expect.Outcome{Status: s})
		}
		err := withOutcomes(problems, outcomes)
		if exit, stated := errors.AsType[exitError](err); stated {
			return exit.status
		} else if err != nil {
			return statusFailed
		}
		return 0
	}
	assert.Equal(t, 0, status(nil))
	assert.Equal(t, 3, status(nil, expect.Passed, expect.Unfaithful))
	assert.Equal(t, 1, status(nil, expect.Failed, expect.Unfaithful))
	assert.Equal(t, 1, status(nil, expect.NoResult, expect.Unfaithful))
	assert.Equal(t, 1, status(errors.New("disk full"), expect.Unfaithful))
}
