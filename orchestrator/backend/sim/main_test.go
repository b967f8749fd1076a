package sim

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/experiment"
	"rundata/orchestrator/plugins"
)

func TestMain(m *testing.M) {
	plugins.ServeIfChild()
	os.Exit(m.Run())
}

func trialsOf(t testing.TB, request experiment.Request) []experiment.Trial {
	t.Helper()
	trials, err := request.Trials()
	require.NoError(t, err)
	return trials
}
