package explain

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wide is one edge with idle slots, and tasks that are too dear to send away.
func wide(slots, tasks int) Case {
	c := Case{Edges: []Edge{{Name: "edge", Slowdown: 1, Transfer: 1000, Queues: make([]float64, slots)}}}
	for i := range tasks {
		c.Tasks = append(c.Tasks, Task{ID: strconv.Itoa(i), At: "edge", Time: 1})
	}
	return c
}

func TestOneWideCellDoesNotWidenEveryRow(t *testing.T) {
	c := wide(500, 1)
	c.Tasks = append(c.Tasks, Task{ID: strings.Repeat("x", 10_000), At: "dc", Time: 1})
	var text strings.Builder
	require.NoError(t, explain(t, c, "rundata", nil).WriteText(&text))
	assert.Less(t, text.Len(), 2000)
	assert.Contains(t, text.String(), "15:0.002 and 484 more")
}
