package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/plugins"
	"rundata/orchestrator/studies/simstudy"
	"rundata/orchestrator/studies/studytest"
)

func TestMain(m *testing.M) {
	plugins.ServeIfChild()
	os.Exit(m.Run())
}

func rowOf(t *testing.T, r reading, seeds int) string {
	t.Helper()
	var p simstudy.Page
	require.NoError(t, r.write(t.Context(), seeds, &p))
	return p.String()
}

func TestEveryReadingLoadsAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/differences.md")
	require.NoError(t, err)
	for _, r := range readings {
		_, err := r.trials(1)
		require.NoError(t, err, r.name)
		assert.Contains(t, string(manual), "\n| "+r.name+" | ")
	}
}

// Changing γ must leave an edge's 12 s alone, and so Locality's column.
func TestSlowdownChangesOnlyTheMaster(t *testing.T) {
	row := rowOf(t, readings[1], 1)
	assert.True(t, strings.HasPrefix(row, "| γ = 2 (6 s on the master) | 48.0 / 36.0 / 36.0 | "), row)
}

func TestTheManualHasTheSimulatorsRows(t *testing.T) {
	manual := studytest.Open(t, "../../../docs/differences.md")
	for _, r := range readings {
		if studytest.Whole() || r.name == "A job every 40 s" || r.option == "extra=slack" {
			manual.Has(t, rowOf(t, r, seeds))
		}
	}
}
