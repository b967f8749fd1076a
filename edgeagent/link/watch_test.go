//go:build linux

package link

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMeter(t *testing.T) {
	const rate = 1_000_000 // so that one interval is too short to judge
	for name, test := range map[string]struct {
		share func(interval int) float64
		busy  bool
		want  float64
	}{
		"full":                 {func(int) float64 { return 1 }, true, 1},
		"held back":            {func(int) float64 { return 0.8 }, true, 0.8},
		"ran dry now and then": {func(i int) float64 { return []float64{1, 1, 1, 0.2}[i%4] }, true, 1},
		"idle":                 {func(int) float64 { return 0.1 }, false, 1},
	} {
		var m meter
		now := sample{at: time.Unix(0, 0), busy: test.busy}
		for i := range 100 {
			m.add(now, rate)
			now.at = now.at.Add(watchInterval)
			now.sent += uint64(test.share(i) * rate * watchInterval.Seconds())
		}
		assert.InDelta(t, test.want, m.reached(), 1e-3, name)
	}
}
