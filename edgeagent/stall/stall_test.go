package stall

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// silentFor gives bytes once that long has passed.
type silentFor time.Duration

func (s silentFor) Read(p []byte) (int, error) {
	time.Sleep(time.Duration(s))
	return len(p), nil
}

func TestTheLongestSilenceCountsTheDiallingAndNoRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch := Start()
		longestAfter := func(rest, silence time.Duration) time.Duration {
			time.Sleep(rest)
			_, err := watch.Read(silentFor(silence), make([]byte, 1))
			require.NoError(t, err)
			return watch.Longest()
		}
		assert.Equal(t, 3*time.Second, longestAfter(2*time.Second, time.Second))
		assert.Equal(t, 3*time.Second, longestAfter(time.Hour, time.Second))
		assert.Equal(t, 5*time.Second, longestAfter(0, 5*time.Second))
	})
}
