package headroom

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rundata/orchestrator/policy"
)

func TestParallelStagesOfTheFirstJobAllExpectReuse(t *testing.T) {
	var h history
	for set := range 3 {
		stage := &policy.Task{DataSet: set}
		h.record(stage, &policy.State{Arrivals: make([]policy.Arrival, 3)})
		assert.True(t, h.expectsReuse(stage), "stage %d", set)
	}
	later := &policy.Task{DataSet: 3}
	h.record(later, &policy.State{Now: 6, Arrivals: make([]policy.Arrival, 1)})
	assert.False(t, h.expectsReuse(later))
}
