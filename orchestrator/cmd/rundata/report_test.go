package main

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReportRedrawsAndCompares(t *testing.T) {
	t.Chdir(t.TempDir())
	read := func(path string) string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	rundata(t, 0, "sim", "smoke", "--out", "a")
	rundata(t, 0, "sim", "smoke", "--set", "links.edge=10Mbit/s", "--out", "b")
	own := filepath.Join("a", "report.html")
	drawn := read(own)
	require.NoError(t, os.Remove(own))
	assert.Equal(t, own+"\n", rundata(t, 0, "report", "a").stdout.String())
	assert.Equal(t, sha256.Sum256([]byte(drawn)), sha256.Sum256([]byte(read(own))))

	assert.Equal(t, "comparison.html\n", rundata(t, 0, "report", "a", "b").stdout.String())
	assert.Contains(t, read("comparison.html"), "smoke: A and B differ in topology.edges.")

	summary := filepath.Join("a", "summary.json")
	before := read(summary)
	for want, args := range map[string][]string{
		"is not a report":        {"report", "a", "--out", summary},
		"is not a file":          {"report", "a", "--out", "b"},
		"is not a result folder": {"report", "a", "c"},
	} {
		assert.Contains(t, rundata(t, statusBadInput, args...).stderr.String(), want)
	}
	assert.Equal(t, before, read(summary))
}
