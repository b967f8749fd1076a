package explain

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/policy"
)

func TestFiguresAreInProportionToTheCase(t *testing.T) {
	const n = 5000
	e := explain(t, wide(n, n), "rundata", nil)
	figures := len(e.Figures)
	for _, p := range e.Placements {
		figures += len(p.Figures)
	}
	assert.Less(t, figures, 6*n)
	assert.InEpsilon(t, 1.0/n, e.Figures[fmt.Sprintf(policies.FigureSlotShare, 1, n-1)], 1e-9)

	builtin, _ := policies.Find("rundata")
	p, err := builtin.New(policy.Setup{Options: map[string]string{"roundings": "1000"}, Explain: true})
	require.NoError(t, err)
	_, err = Explain(t.Context(), wide(1, n), runloop.Direct(p.Decide))
	assert.ErrorContains(t, err, "at most roundings=200")
}
