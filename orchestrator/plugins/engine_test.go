package plugins

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSparkHasAModelAndNoProcess(t *testing.T) {
	for text, model := range map[string]string{"spark": "delay:rule=modern", "spark+": "delay+:rule=modern"} {
		spec, err := Parse(text)
		require.NoError(t, err)
		assert.Equal(t, model, spec.Model())
		_, err = Start(t.Context(), spec, 1, false)
		require.ErrorContains(t, err, "--engine spark")

		standIn, err := ParseProcess(model)
		require.NoError(t, err)
		assert.False(t, standIn.LeavesToEngine())
	}
	_, err := Parse("spark:wait=1s")
	require.ErrorContains(t, err, "takes no options")
	_, err = Parse("sparc")
	assert.ErrorContains(t, err, `did you mean "spark"`)
}
