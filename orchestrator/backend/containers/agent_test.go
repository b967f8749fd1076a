package containers

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLocalTasksAreSpreadOverTheStartOfTheirTime(t *testing.T) {
	const pace = 300 * time.Millisecond
	var inEachTenth [10]int
	for task := range 80 {
		inEachTenth[holdBack(task, pace)/(10*time.Millisecond)]++
		assert.LessOrEqual(t, holdBack(task, time.Hour), maxHoldBack)
	}
	assert.InDeltaSlice(t, []int{0, 0, 10, 10, 10, 10, 10, 10, 10, 10}, inEachTenth[:], 1)
}
