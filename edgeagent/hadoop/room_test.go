//go:build linux

package hadoop

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTooLittleRoomIsNamed(t *testing.T) {
	require.NoError(t, checkRoom(t.TempDir(), 1<<20))
	assert.ErrorContains(t, checkRoom(t.TempDir(), 1<<60), "MiB free, and a DataNode stores nothing")
}
