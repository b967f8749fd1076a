package api

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The hosts' clocks need not agree, as long as only durations pass between them.
func TestNoCallCarriesATimeOfDay(t *testing.T) {
	var paths []string
	imports := File_rundata_agent_agent_proto.Imports()
	for i := range imports.Len() {
		paths = append(paths, imports.Get(i).Path())
	}
	assert.Contains(t, paths, "google/protobuf/duration.proto")
	assert.NotContains(t, paths, "google/protobuf/timestamp.proto")
}
