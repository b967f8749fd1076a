package containers

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"rundata/topologies"
	"rundata/workloads"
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

func TestALookUpOverAPausedLinkIsNotBlamedOnTheScale(t *testing.T) {
	pausing := func(node int) []float64 {
		pause := workloads.Event{Kind: workloads.SetRate, Node: node, Up: topologies.Paused, Down: topologies.Mbit}
		return magnifiedLookUps(data{scale: 0.25, plan: workloads.Plan{Events: []workloads.Event{pause}}}, 3)
	}
	assert.Equal(t, []float64{0.75, 0, 0.75}, pausing(1))
	assert.Equal(t, []float64{0.75, 0, 0}, pausing(topologies.Master), "the NameNode is on the master")
}
