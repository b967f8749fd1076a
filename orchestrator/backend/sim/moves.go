package sim

import (
	"time"

	"rundata/workloads"
)

// What HDFS takes to write, verify and rename one block at full size.
// docs/simulator.md has the measurements.
const (
	moveFixedTime      = 25 * time.Millisecond
	moveBytesPerSecond = 370e6
)

// moveTime is the time from the end of a task to the end of its block's move.
func moveTime(scenario workloads.Scenario, bytes int64) time.Duration {
	switch {
	case scenario.Data.MoveTime != nil:
		return *scenario.Data.MoveTime
	case scenario.Model == workloads.Paper:
		return 0
	default:
		return moveFixedTime + wholeMilliseconds(float64(bytes)/moveBytesPerSecond)
	}
}

func wholeMilliseconds(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}
