package workloads

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/topologies"
)

func follow(file, keys string) (Scenario, error) {
	return Load("smoke", []string{fmt.Sprintf("events=[{at: 0s, link: edge1, trace: {file: testdata/traces/%s, %s}}]", file, keys)})
}

func TestTracesAsPeopleHaveThem(t *testing.T) {
	type mbitAt = map[float64]float64
	paused := topologies.Paused.Mbit()
	for _, c := range []struct {
		file string
		// refusal is the message, if the file needs keys.
		refusal, keys string
		want          mbitAt
	}{
		{"round-trip-column.csv", "time: 1, time_unit: s", "time: timestamp, time_unit: s", mbitAt{0: 50, 20: 2.5}},
		{"capacity-column.csv", `2 "rate", 3 "capacity (Mbit/s)"`, "rate: rate", mbitAt{0: 5, 20: 2}},
		{"multiplier.csv", "rate_unit:", "rate_unit: 100kbit/s", mbitAt{0: 50, 20: 2.5}},
		{"zero.csv", "", "", mbitAt{0: 12, 1: paused, 2: paused, 3: 9}},
		{"epoch.csv", "", "", mbitAt{0: 12, 1: 1, 2: 9}},
		{"dated.csv", `1 "started"`, "time: started, rate: upload_mbps", mbitAt{0: 7.5, 1: 12.5}},
		{"dated.csv", `1 "started"`, "time: 1, rate: 4", mbitAt{0: 101.5, 1: 67}},
		{"decimal-comma.csv", "", "", mbitAt{0: 12.5, 1: 3.25}},
		{"savetxt.csv", "", "", mbitAt{0: 12, 1: 3}},
		{"no-header.log", "time_unit: s", "time_unit: s, rate_unit: Mbit/s", mbitAt{0: 4.1, 0.5: 4.8, 0.9: 3.9}},
	} {
		if c.refusal != "" {
			_, err := follow(c.file, "")
			require.ErrorContains(t, err, c.refusal, c.file)
		}
		s, err := follow(c.file, c.keys)
		require.NoError(t, err, c.file)
		got := mbitAt{}
		for i, e := range s.Events {
			got[e.At] = e.Up.Mbit()
			assert.Equal(t, i > 0, e.Traced, c.file)
		}
		assert.Equal(t, c.want, got, c.file)
		assert.Equal(t, s.Events, savedAndLoaded(t, s).Events, c.file)
	}
}

func savedAndLoaded(t *testing.T, s Scenario) Scenario {
	t.Helper()
	text, err := s.YAML()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "saved.yaml")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	again, err := Load(path, nil)
	require.NoError(t, err)
	return again
}

func TestMahimahiTracesRepeatWithinTheLimitAndThenHoldTheirMean(t *testing.T) {
	_, err := follow("mahimahi.up", "")
	require.ErrorContains(t, err, "format: mahimahi")
	_, err = follow("mahimahi.up", "format: mahimahi, rate: 2")
	require.ErrorContains(t, err, "has no effect")

	const trace = "trace: {file: testdata/traces/mahimahi.up, format: mahimahi}"
	s, err := Load("smoke", []string{
		"events=[{at: 0s, link: edge1, " + trace + "}, {at: 0s, link: edge2, " + trace + "}, {at: 0s, slow: edge1, slowdown: 2}]",
	})
	require.NoError(t, err)
	assert.InDelta(t, maxEvents, len(s.Events), 2)
	assert.Equal(t, Slow, s.Events[2].Kind, "events of one instant keep the file's order")
	var rates []float64
	for _, e := range s.Events {
		if e.Kind == SetRate && e.Node == 1 {
			require.InDelta(t, len(rates), e.At, 0)
			rates = append(rates, e.Up.Mbit())
		}
	}
	assert.Equal(t, []float64{12, 6, 12, 6}, rates[:4])
	assert.Equal(t, []float64{12, 6, 9}, rates[len(rates)-3:])
	assert.Equal(t, s.Events, savedAndLoaded(t, s).Events)
}
