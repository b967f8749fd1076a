package workloads

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseScale(t *testing.T) {
	for text, want := range map[string]string{
		"1/16": "1/16", "0.0625": "1/16", "1 / 16": "1/16", "1": "1", "1.0": "1", "2/6": "1/3", "3/4": "0.75", "0.333": "0.333",
	} {
		scale, err := ParseScale(text)
		require.NoError(t, err)
		assert.Equal(t, want, scale.String())
	}
	for _, text := range []string{"", "0", "16", "-1/-2", "1/0", "0/0", "1/", "1/2/3", "NaN", "0,5", "50%", "1:16", "1e-400"} {
		_, err := ParseScale(text)
		assert.ErrorContains(t, err, "as in 1/16, 0.0625 or 1", text)
	}
}

func TestScaledBlockSize(t *testing.T) {
	size, err := mustLoad(t, "paper-high").ScaledBlockSize()
	require.NoError(t, err)
	assert.Equal(t, int64(650_000), size)

	size, err = mustLoad(t, "smoke", "data.block_size=1MiB").ScaledBlockSize()
	require.NoError(t, err)
	assert.Equal(t, int64(65_536), size)

	_, err = mustLoad(t, "paper-high", "scale=1/159").ScaledBlockSize()
	require.ErrorContains(t, err, "under the 64KiB that containers need; use a scale of at least 1/158")
	_, err = mustLoad(t, "paper-high", "scale=1/158").ScaledBlockSize()
	require.NoError(t, err)

	_, err = mustLoad(t, "smoke", "data.block_size=60kB", "scale=1").ScaledBlockSize()
	assert.ErrorContains(t, err, "raise data.block_size")
}

func FuzzScale(f *testing.F) {
	for _, text := range []string{"1/16", "0.3", "1e-12", "3/7"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scale, err := ParseScale(text)
		if err != nil {
			return
		}
		require.True(t, scale > 0 && scale <= 1)
		again, err := ParseScale(scale.String())
		require.NoError(t, err)
		require.Equal(t, scale, again)
	})
}
