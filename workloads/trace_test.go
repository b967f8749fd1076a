package workloads

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const replayed = `format: 1
topology: small
data: {block_size: 1MB}
workload: {speed: 2MB/s}
jobs: {trace: {file: morning.tsv}}
`

func mustParse(t *testing.T, text string, overrides ...string) Scenario {
	t.Helper()
	s, err := parse(text, overrides...)
	require.NoError(t, err)
	return s
}

func setSizes(p Plan) (sizes []int) {
	for _, set := range p.Sets {
		sizes = append(sizes, len(set.Blocks))
	}
	return sizes
}

func TestPathsBecomeSetsAndBytesBlocks(t *testing.T) {
	s := mustParse(t, replayed)
	plan := requireSound(t, s)
	assert.Equal(t, []int{90, 1, 2, 1}, setSizes(plan), "logs, users, and a set for each job without a path")
	assert.Equal(t, []Job{
		{Blocks: 3}, {Set: 1, Blocks: 1, Gap: 5}, {Blocks: 5}, {Set: 2, Blocks: 2, Gap: 25}, {Set: 3, Blocks: 1, Gap: 20}, {Blocks: 90, Gap: 10},
	}, plan.Jobs)
	assert.ElementsMatch(t, []int{32, 31, 31}, blocksPerEdge(s, plan.Sets...))
	assert.Equal(t, "Jobs in the trace's window: 7. Left out, as they read nothing: 1. Tasks: 102, which read 1.03 times the recorded bytes.", s.Note())
	assert.Empty(t, mustLoad(t, "smoke").Note())
}

func TestWindowIncludesItsStartAndNotItsEnd(t *testing.T) {
	plan := requireSound(t, mustParse(t, replayed, "jobs.trace.start=15s", "jobs.trace.length=45s"))
	assert.Equal(t, []Job{{Blocks: 1}, {Set: 1, Blocks: 5}, {Set: 2, Blocks: 2, Gap: 25}}, plan.Jobs)
}

func TestCutJobsAreCounted(t *testing.T) {
	s := mustParse(t, replayed, "jobs.trace.max_blocks=3")
	assert.Equal(t, []int{3, 1, 2, 1}, setSizes(requireSound(t, s)))
	text, err := s.YAML()
	require.NoError(t, err)
	assert.Contains(t, string(text), "Cut to 3 blocks: 2. Tasks: 13, which read 0.131 times the recorded bytes.")
}

func TestUtilisationStretchesATraceEvenly(t *testing.T) {
	// 102 tasks of 1.5 s keep half of 6 slots busy for 51 s. That is 8.5 s a job, and the trace has 12.
	jobs := mustParse(t, replayed, "jobs.utilisation=50%").Plan().Jobs
	for i, recorded := range []float64{0, 5, 0, 25, 20, 10} {
		assert.InDelta(t, recorded*8.5/12, jobs[i].Gap, 1e-12)
	}
}

func TestATraceFlagReplacesGeneratedJobs(t *testing.T) {
	s := mustLoad(t, "facebook", "jobs.trace.file=testdata/morning.tsv")
	assert.Len(t, requireSound(t, s).Jobs, 6)
	assert.Equal(t, 0.5, s.Jobs.Utilisation)
}

func TestSavedScenarioPinsItsTrace(t *testing.T) {
	trace, err := os.ReadFile("testdata/morning.tsv")
	require.NoError(t, err)
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	save(t, path("study/morning.tsv"), string(trace))
	save(t, path("study/day.yaml"), replayed)
	want := mustLoad(t, path("study/day.yaml"), "jobs.trace.length=1m", "jobs.utilisation=30%")
	assert.Equal(t, path("study/morning.tsv"), want.Jobs.Trace.File)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(trace)), want.Jobs.Trace.SHA256)

	text, err := want.YAML()
	require.NoError(t, err)
	save(t, path("saved.yaml"), string(text))
	assert.Equal(t, want, mustLoad(t, path("saved.yaml")))

	save(t, path("study/morning.tsv"), strings.Replace(string(trace), "users", "logs", 1))
	_, err = Load(path("saved.yaml"), nil)
	require.ErrorContains(t, err, "morning.tsv is not the trace that was meant")
	mustLoad(t, path("saved.yaml"), "jobs.trace.file="+path("study/morning.tsv"))

	save(t, path("study/morning.tsv"), "job0\t1\t1\tbig\t0\t0\n")
	_, err = Load(path("study/day.yaml"), nil)
	require.ErrorContains(t, err, `day.yaml:5: jobs.trace.file: "morning.tsv" cannot be used`)
	require.ErrorContains(t, err, `morning.tsv:1: the input size "big" is not a number`)

	save(t, path("study/morning.tsv"), strings.Repeat("job0\t1\t1\t1000000000000000000\t0\t0\n", 20))
	_, err = Load(path("study/day.yaml"), nil)
	require.ErrorContains(t, err, "20 jobs are 20000000000000 tasks; the limit is 20000000; shorten jobs.trace.length, or cut")
}

func TestTraceMistakes(t *testing.T) {
	requireOneMessageEach(t, replayed, map[string]string{
		"jobs.trace.start=2m":                       `no job in the window reads anything; the trace runs from 10s to 1m10s`,
		"jobs.trace.length=0s":                      `out of range`,
		"jobs.trace.sha256=abc":                     `is not a SHA-256 digest`,
		"jobs.trace=x.tsv":                          `expected a mapping with keys from file`,
		"jobs.count=3":                              `has no effect with jobs.trace`,
		"data.blocks=3":                             `has no effect with jobs.trace`,
		"jobs.trace.start=70s;jobs.utilisation=50%": `all arrive at once`,
	})
}
