package results

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
)

func TestSecondsArePrintedAsStrconvWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	times := []float64{0, -1.5, 5e-7, 0.9999995, 999_999.9999999, 1e12, math.Inf(1), math.NaN()}
	for range 50_000 {
		times = append(times, math.Pow(10, 15*random.Float64()-8), (float64(random.IntN(1e9))+0.5)/1e6)
	}
	for _, s := range times {
		require.Equal(t, strconv.FormatFloat(s, 'f', 6, 64), string(appendSeconds(nil, s)))
	}
}

func TestPlainEventsAreWrittenAsTheEncoderWould(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	number := func() float64 { return float64(random.IntN(2)) * math.Pow(10, 32*random.Float64()-9) }
	plain := 0
	for i := range 5000 {
		line := eventLine{
			Run: i, Kind: core.TaskEnded, At: number(), Job: core.JobID(i / 7), Task: core.TaskID(3 * i),
			Source: core.NodeID(i % 5), Compute: number(), WANBytes: int64(i % 3),
		}
		if line.isPlain() {
			plain++
			want, err := json.Marshal(shuffleLine{eventLine: line})
			require.NoError(t, err)
			require.Equal(t, string(want)+"\n", string(line.appendPlain(nil)))
		}
	}
	require.Greater(t, plain, 2500)
}
