package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/plugins"
	"rundata/orchestrator/studies/simstudy"
	"rundata/orchestrator/studies/studytest"
)

func TestMain(m *testing.M) {
	plugins.ServeIfChild()
	os.Exit(m.Run())
}

func TestTheManualHasTheSimulatorsRows(t *testing.T) {
	manual := studytest.Open(t, "../../../docs/shuffle.md")
	checked := settings[:1]
	if studytest.Whole() {
		checked = settings
	}
	for _, s := range checked {
		var byRival simstudy.Page
		for _, output := range outputs {
			require.NoError(t, s.writeRivals(t.Context(), output, &byRival))
		}
		manual.Has(t, byRival.String())

		var byRule simstudy.Page
		for _, rule := range otherRules {
			require.NoError(t, s.writeRule(t.Context(), rule, &byRule))
		}
		manual.Has(t, byRule.String())
	}
}
