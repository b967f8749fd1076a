package containers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads"
	"rundata/workloads/corpus"
)

func TestACorpusGivesTheScenarioItsSizesAndItsLoad(t *testing.T) {
	dir := t.TempDir()
	text := strings.Repeat("a line of text\nand another, which is longer\n", 1001)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "text"), []byte(text), 0o600))
	scenario, err := workloads.Load("smoke", []string{
		"topology={edges: 2, cores: 2, slowdown: 3, link: 15Mbit/s}", "data={blocks: 12, block_size: 6MB}",
		"workload={speed: 1MB/s}", "jobs={count: 3, arrival: fixed, utilisation: 50%}",
	})
	require.NoError(t, err)
	files, err := corpus.Open(t.Context(), []string{filepath.Join(dir, "text")}, scenario.Data.Blocks)
	require.NoError(t, err)
	defer files.Close()

	ran, err := newData(&scenario, files)
	require.NoError(t, err)
	for i, block := range ran.plan.Sets[0].Blocks {
		assert.Equal(t, files.Size(i), block.Bytes)
	}
	// A job keeps one of four slots busy for three times its bytes over the speed.
	assert.InDelta(t, 3*float64(len(text))/1e6/(4*0.5), ran.plan.Jobs[1].Gap, 1e-9)

	yaml, err := scenario.YAML()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "saved.yaml"), yaml, 0o600))
	saved, err := workloads.Load(filepath.Join(dir, "saved.yaml"), nil)
	require.NoError(t, err)
	assert.Equal(t, ran.plan, saved.Plan())
	_, err = newData(&saved, nil)
	assert.ErrorContains(t, err, "--corpus")
}
