package overhead

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/orchestrator/results/overheadfile"
)

func task(keep bool, took time.Duration, keepUS ...int) Task {
	t := Task{Keep: keep, TaskResult: &api.TaskResult{Took: durationpb.New(took), Profile: &api.Profile{}}}
	for _, us := range keepUS {
		t.Profile.Batches = append(t.Profile.Batches, &api.Batch{KeepNs: int64(us) * 1000, ComputeNs: 100_000})
	}
	return t
}

func TestDifferencesAreTakenWithinPairs(t *testing.T) {
	const ms = time.Millisecond
	report := Summarise([]Measurement{{Tasks: []Task{
		task(true, 101*ms, 1, 3), task(false, 100*ms, 0, 0),
		task(false, 200*ms, 0, 0), task(true, 204*ms, 2, 50),
		task(true, 412*ms, 2, 2), task(false, 400*ms, 0, 0),
	}}}, 25*time.Nanosecond)

	require.Len(t, report.Points, 1)
	point := report.Points[0]
	// The pairs differ by 1, 2 and 3%, and t(0.975, 2) is 4.3027.
	assert.InDelta(t, 2, point.SlowdownPct.Mean, 1e-9)
	assert.InDelta(t, 2+4.3027/1.73205, point.SlowdownPct.High, 1e-3)
	assert.InDelta(t, 10, point.WorkPerBatchUS.Mean, 1e-9)
	assert.Equal(t, overheadfile.Spread{Median: 2, Mean: 10, P99: 50, Max: 50}, point.On.KeepUS)
	report.Points = nil
	assert.Equal(t, overheadfile.Report{Format: 1, Batches: 6, KeepMedianUS: 2, KeepP99US: 50, SlowdownPct: point.SlowdownPct.Mean, TimerUS: 0.025}, report)
}

func TestTheDefaultKeepsAThousandBatches(t *testing.T) {
	assert.Equal(t, 10, DefaultPairs(overheadfile.Setting{BatchBytes: 64 << 10, BlockBytes: 10_400_000}))
	assert.Equal(t, 250, DefaultPairs(overheadfile.Setting{BatchBytes: 1 << 20, BlockBytes: 4 << 20}))
}
