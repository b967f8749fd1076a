//go:build linux

package link

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMeter(t *testing.T) {
	const perInterval, depth = 100_000, 4000 // so that one interval is too short to judge
	steady := func(share float64) func(int) float64 { return func(int) float64 { return share } }
	runsDry := func(interval int) float64 { return []float64{1, 1, 1, 0.2}[interval%4] }
	for name, test := range map[string]struct {
		share          func(interval int) float64
		busy, changing bool
		want           Report
	}{
		"full":                 {steady(1), true, true, Report{Reached: 1}},
		"held back":            {steady(0.8), true, false, Report{Reached: 0.8}},
		"behind its trace":     {steady(0.97), true, true, Report{Reached: 0.97, Shortfall: 0.03}},
		"ahead of its trace":   {steady(1.12), true, true, Report{Reached: 1.12, Excess: 0.12}},
		"ran dry now and then": {runsDry, true, true, Report{Reached: 1}},
		"idle":                 {steady(0.1), false, true, Report{Reached: 1}},
	} {
		var m meter
		now := sample{busy: test.busy, depth: depth}
		for i := range 200 {
			m.add(now)
			now.allowed += perInterval
			now.sent += test.share(i) * perInterval
			if test.changing {
				now.changes++
			}
		}
		got := m.report()
		assert.InDelta(t, test.want.Reached, got.Reached, 1e-3, name)
		assert.InDelta(t, test.want.Shortfall, got.Shortfall, 1e-3, name)
		assert.InDelta(t, test.want.Excess, got.Excess, 1e-3, name)
	}
}

func TestALinkThatLeaksWhilePausedIsTooFast(t *testing.T) {
	var m meter
	for i := range 10 {
		m.add(sample{busy: true, depth: 3028, sent: float64(i) * 3028})
	}
	assert.Greater(t, m.report().Excess, 0.1)
}
