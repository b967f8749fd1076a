package results

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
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
