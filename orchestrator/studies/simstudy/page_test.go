package simstudy

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMissedTargetFails(t *testing.T) {
	var p Page
	p.Target("met", 0.75, 0.75)
	p.Target("over", 0.76, 0.75)
	p.Target("no number", math.NaN(), 0.75)
	assert.EqualError(t, p.Missed(), "missed a target: over (at most 0.75) is 0.760\n"+
		"missed a target: no number (at most 0.75) is NaN")
}
