package workloads

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const swept = least + `sweep:
  - {key: Links.Edge, values: [15Mbit/s, 50Mbit/s]}
  - key: jobs
    values:
      - {count: 1}
      - {count: 2, arrival: fixed, gap: 1s}
      - {count: 3}
`

func settingsOf(t *testing.T, text string, overrides ...string) (settings []string) {
	t.Helper()
	points, err := parseSweep(text, overrides...)
	require.NoError(t, err)
	for _, point := range points {
		settings = append(settings, fmt.Sprint(point.Setting))
	}
	return settings
}

func TestEachPointIsWhatItsFlagsWouldGive(t *testing.T) {
	points, err := parseSweep(swept)
	require.NoError(t, err)
	require.Len(t, points, 6)
	assert.Equal(t, []Setting{{"links.edge", "15Mbit/s"}, {"jobs", "{count: 2, arrival: fixed, gap: 1s}"}}, points[1].Setting)
	for i, point := range points {
		requireReadsBack(t, point)
		want := mustParse(t, least, point.Setting[0].String(), point.Setting[1].String())
		want.Setting = point.Setting
		assert.Equal(t, want, point)
		assert.Equal(t, 1+i%3, point.Jobs.Count)
	}
}

func TestFlagsPinSweptKeys(t *testing.T) {
	assert.Equal(t, []string{"[links.edge=15Mbit/s]", "[links.edge=50Mbit/s]"}, settingsOf(t, swept, "jobs={count: 9}"))
	assert.Equal(t, []string{"[]"}, settingsOf(t, swept, "jobs={count: 9}", "links={master: 1Gbps}"))
	assert.Equal(t, 9, mustParse(t, swept, "jobs={count: 9}").Jobs.Count)

	points, err := parseSweep(swept, "jobs.gap=5s")
	require.NoError(t, err)
	require.Len(t, points, 6)
	for _, point := range points {
		assert.Equal(t, 5*time.Second, point.Jobs.Gap, "a flag changes part of every swept value")
	}
}

func TestASavedPointLosesASettingThatIsChanged(t *testing.T) {
	text, err := mustParse(t, swept).YAML()
	require.NoError(t, err)
	assert.Equal(t, []string{"[links.edge=15Mbit/s]"}, settingsOf(t, string(text), "jobs.count=7"))
}

func TestSweepFromAFlag(t *testing.T) {
	const sweep = "sweep=[{key: data.placement, values: [even, zipf]}]"
	points, err := LoadSweep("paper-high", []string{sweep})
	require.NoError(t, err)
	assert.Equal(t, Data{Sets: 1, Blocks: 85, BlockSize: 10.4e6, Placement: Zipf, Skew: 1}, points[1].Data)
	assert.Empty(t, points[1].Published)

	_, err = Load("paper-high", []string{sweep})
	assert.EqualError(t, err, `paper-high: the sweep has 2 points, and one is needed here; pin each swept key, as in --set "data.placement=even"`)
}

func TestSweptPathsStartAtTheFile(t *testing.T) {
	dir := t.TempDir()
	save(t, filepath.Join(dir, "lab.yaml"), oneEdge)
	save(t, filepath.Join(dir, "study.yaml"), least+"sweep: [{key: topology, values: [lab.yaml, paper]}, {key: links.master, values: [1Mbps, 2Mbps]}]")
	points, err := LoadSweep(filepath.Join(dir, "study.yaml"), nil)
	require.NoError(t, err)
	assert.Len(t, points[1].Topology.Edges(), 1)
	assert.Len(t, points[2].Topology.Edges(), 10)
	assert.Equal(t, 1.0, points[0].Topology.Nodes[0].Link.Up.Mbit(), "points do not share nodes")
}

func TestSweepMistakes(t *testing.T) {
	_, err := parse(strings.Replace(swept, "{count: 3}\n", "{count: 3}\nseed: x\n", 1) + "      - {count: 0}\n")
	require.EqualError(t, err, `mine.yaml:6: seed: "x" is not a seed; write a whole number from 0 to 18446744073709551615
mine.yaml:14: jobs.count: "0" is out of range; use 1 to 1000000`)

	eleven := "values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]"
	requireOneMessageEach(t, least, map[string]string{
		"sweep=[{key: data.blcks, values: [1]}]":           `did you mean "blocks"?`,
		"sweep=[{key: data.skew, values: [1, 2]}]":         `has no effect when the placement is even`,
		"sweep=[{key: seed, values: [1, 1]}]":              `"1" is listed twice`,
		"sweep=[{key: seed, values: 1}]":                   `expected a list`,
		"sweep=[{key: seed}]":                              `values is missing`,
		"sweep=[{key: a..b, values: [1]}]":                 `"a..b" is not a key`,
		"sweep=[{key: sweep.0, values: [1]}]":              `cannot be swept`,
		"sweep=[{key: data.blocks, values: [1, 9000000]}]": `27000000 tasks; the limit is`,

		"sweep=[{key: jobs.count, values: [1]}, {key: jobs, values: [{count: 1}]}]":                       `jobs is already swept, as jobs.count`,
		fmt.Sprintf("sweep=[{key: seed, %[1]s}, {key: repeat, %[1]s}, {key: jobs.count, %[1]s}]", eleven): `1331 points; the limit is 1000`,
	})
}
