package main

import (
	"fmt"

	"rundata/workloads"
)

const (
	seeds   = 5
	subject = "rundata"
	// unkept is the subject without piggybacking, and so the measure of what that gains.
	unkept = "localopt"
)

var (
	rivals = []string{"locality", "delay", unkept, "iridium", "swag", "tetrium"}
	// outputs are the maps' bytes out over bytes in, in per cent.
	outputs    = []int{10, 40, 100}
	otherRules = []workloads.ReducerRule{workloads.ByInput, workloads.BySlots}
)

// setting is a stock scenario and the reducers that its jobs get. They are
// three times as fast as its maps, since summing counts is less work than counting.
type setting struct {
	scenario string
	reducers int
	speed    string
}

var settings = []setting{
	{"paper-high", 15, "8MB/s"},
	{"paper-middle", 15, "8MB/s"},
	{"paper-low", 15, "8MB/s"},
	{"facebook", 20, "96MB/s"},
}

// overrides gives no reducers for an output of 0.
func (s setting) overrides(output int, rule workloads.ReducerRule) []string {
	if output == 0 {
		return nil
	}
	return []string{
		fmt.Sprintf("jobs.reduce={tasks: %d, output: %d%%, speed: %s, placement: %s}", s.reducers, output, s.speed, rule),
	}
}
