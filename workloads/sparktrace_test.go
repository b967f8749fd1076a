package workloads

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sparkScenario(t *testing.T) string {
	t.Helper()
	log, err := filepath.Abs("spark/testdata/query.log")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "query.yaml")
	save(t, path, "format: 1\ntopology: small\njobs:\n  trace: {format: spark, file: '"+log+"'}\n")
	return path
}

func TestASparkLogGivesStagesTimesAndSizes(t *testing.T) {
	s := mustLoad(t, sparkScenario(t))
	plan := s.Plan()
	require.Len(t, plan.Jobs, 3)
	assert.Equal(t, []float64{2, 28}, []float64{plan.Jobs[1].Gap, plan.Jobs[2].Gap})

	union := plan.StagesOf(1)
	require.Len(t, union, 3, "the second stage has maps and reducers")
	scan, reducers := &union[0], union[2].Reduce
	assert.Equal(t, []int64{3e6, 1e6}, scan.Output.Bytes)
	assert.EqualValues(t, 6e6, plan.Sets[scan.Set].Blocks[1].Bytes)
	seconds, _, _ := plan.Times(scan, 1)
	assert.Equal(t, 2.0, seconds)
	assert.Equal(t, []int{0}, reducers.Reads)
	assert.Equal(t, []Partition{{From: 0, To: 0.75}, {From: 0.75, To: 1}}, reducers.Partitions)
	assert.Equal(t, 1.5, reducers.Time(0, 3e6))

	firstRows := plan.StagesOf(2)
	assert.Equal(t, scan.Set, firstRows[0].Set, "the same sizes are the same files")
	assert.Equal(t, []Partition{{From: 0, To: 0.25}}, firstRows[1].Reduce.Partitions)

	assert.Contains(t, s.Note(), "Maps: 6, which read 30000000 bytes. Reducers: 3, which read 4500000. Task time: 12.350 s.")
	assert.Equal(t, plan, savedAndLoaded(t, s).Plan())
}

func TestKeysThatASparkLogDecidesAreRefused(t *testing.T) {
	for override, want := range map[string]string{
		"jobs.count=3":           "which decides it",
		"workload.speed=1MB/s":   "which decides it",
		"jobs.reduce.tasks=4":    "which decides it",
		"jobs.trace.start=1m":    "no job is in the window",
		"jobs.trace.format=swim": "add format: spark",
	} {
		_, err := Load(sparkScenario(t), []string{override})
		assert.ErrorContains(t, err, want, override)
	}
}
