package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests run on synctest's clock, so their seconds are exact and cost nothing.

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func requireAnswers(t *testing.T, c *Client) {
	t.Helper()
	status, err := c.Status(t.Context())
	require.NoError(t, err)
	require.True(t, status.Ready)
}

func TestCallsOverlapAndMayTakeAnyTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := connect(t)
		began := time.Now()
		var calls sync.WaitGroup
		for id := range int64(200) {
			calls.Go(func() {
				result, err := c.Run(t.Context(), &Task{Id: id})
				assert.Equal(t, id, result.GetRemoteBytes())
				assert.NoError(t, err)
			})
		}
		calls.Wait()
		assert.Equal(t, taskTime, time.Since(began))
	})
}

func TestAnIdleAgentIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := connect(t)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Hour)
		defer cancel()
		require.NoError(t, c.Watch(ctx))
		requireAnswers(t, c)
	})
}

func TestAnAgentsErrorNamesTheNodeAndDoesNotLoseIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := connect(t)
		require.EqualError(t, c.Put(t.Context(), "/full", noise(5<<20)), "edge1: no space left")
		_, err := c.Run(t.Context(), &Task{Slot: -1})
		require.EqualError(t, err, "edge1: slot -1 does not exist")
		_, err = c.Run(t.Context(), &Task{Path: "not UTF-8: \xff"})
		require.ErrorContains(t, err, "UTF-8")
		_, err = c.Run(t.Context(), &Task{})
		require.NoError(t, err)
	})
}

func TestCancellingATaskThatHasEndedSparesTheNextOnItsStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, agent := connect(t)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := c.Run(ctx, &Task{})
		require.NoError(t, err)

		time.AfterFunc(time.Second, cancel)
		result, err := c.Run(t.Context(), &Task{})
		require.NoError(t, err)
		assert.Empty(t, result.Error)
		assert.Equal(t, int32(1), agent.runStreams.Load())
	})
}

func TestACancelledTaskIsStoppedAndWaitedFor(t *testing.T) {
	// With no time at all, the task is cancelled before it is sent.
	for _, after := range []time.Duration{0, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := connect(t)
			var other sync.WaitGroup
			other.Go(func() {
				result, err := c.Run(t.Context(), &Task{Id: 1})
				assert.Empty(t, result.GetError(), "another task goes on, even with the same ID")
				assert.NoError(t, err)
			})
			ctx, cancel := context.WithTimeout(t.Context(), after)
			defer cancel()
			began := time.Now()
			result, err := c.Run(ctx, &Task{Id: 1})
			require.NoError(t, err)
			assert.Equal(t, "aborted", result.Error)
			assert.Equal(t, after+stopTime, time.Since(began), "the slot is free by then")

			result, err = c.Run(t.Context(), &Task{Id: 1})
			require.NoError(t, err)
			assert.Empty(t, result.Error, "the next attempt is spared")
			other.Wait()
		})
	}
}

func TestALostAgentFailsItsCallsInTime(t *testing.T) {
	for name, test := range map[string]struct {
		harm   func(agent *fakeAgent, cancel func())
		within time.Duration
		says   string
	}{
		"it dies": {
			func(a *fakeAgent, _ func()) { a.die() }, 0, "is gone: EOF",
		},
		"it freezes": {
			func(a *fakeAgent, _ func()) { a.freeze() }, Silence, "was silent for 30s",
		},
		"it freezes, and the task is cancelled": {
			func(a *fakeAgent, cancel func()) { a.freeze(); cancel() }, stopTimeout, "did not stop a task in 5s",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, agent := connect(t)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				began := time.Now()
				time.AfterFunc(time.Second, func() { test.harm(agent, cancel) })
				_, during := c.Run(ctx, &Task{})
				_, after := c.Status(t.Context())
				for _, err := range []error{during, after, c.Watch(t.Context())} {
					require.ErrorIs(t, err, ErrLost)
					require.EqualError(t, err, "edge1: lost the node: its agent "+test.says)
				}
				assert.LessOrEqual(t, time.Since(began), time.Second+test.within)
			})
		})
	}
}

func TestAnAgentThatFreezesBetweenCallsIsLost(t *testing.T) {
	for _, answeredFirst := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			c, agent := connect(t)
			if answeredFirst {
				requireAnswers(t, c)
			}
			agent.freeze()
			began := time.Now()
			require.ErrorIs(t, c.Watch(t.Context()), ErrLost)
			assert.InDelta(t, Silence, time.Since(began), float64(pingAfter))
		})
	}
}

// endedCommand is the stream of an agent that ended as it started. Docker tells why only a moment later.
type endedCommand struct{}

func (endedCommand) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }
func (endedCommand) Close() error              { return nil }
func (endedCommand) Read([]byte) (int, error) {
	time.Sleep(time.Second)
	return 0, errors.New("it was killed")
}

func TestHowAnAgentEndedIsToldInPlaceOfABrokenPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := NewClient("edge1", endedCommand{})
		require.NoError(t, err)
		defer c.Close()
		_, err = c.Status(t.Context())
		require.EqualError(t, err, "edge1: lost the node: its agent is gone: it was killed")
	})
}

func TestACancelledCallReturnsItsCauseAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, agent := connect(t)
		requireAnswers(t, c)
		agent.freeze()
		cause := errors.New("Ctrl-C")
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, cause)
		defer cancel()
		began := time.Now()
		_, err := c.Status(ctx)
		require.ErrorIs(t, err, cause)
		assert.Equal(t, time.Second, time.Since(began))
	})
}

func TestABlockArrivesWholeThoughAnEarlierPutWasCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, agent := connect(t)
		block := noise(5<<20 + 1)

		ctx, cancel := context.WithTimeout(t.Context(), 5*pieceTime/2)
		defer cancel()
		require.ErrorIs(t, c.Put(ctx, "/block", block), context.DeadlineExceeded)
		require.NoError(t, c.Put(t.Context(), "/block", block))

		agent.mu.Lock()
		defer agent.mu.Unlock()
		assert.True(t, bytes.Equal(block, agent.stored["/block"]))
		assert.LessOrEqual(t, agent.largestPiece, 1<<20, "a small node could not decode more")
	})
}

func TestFilesAndCountsOfAnySizeArriveWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, agent := connect(t)
		large := noise(5 << 20)
		require.NoError(t, c.Install(t.Context(), []*File{
			{Name: []byte("empty")},
			{Name: []byte("Latin-1 \xe9"), Data: large},
		}))
		counts, err := c.TakeCounts(t.Context(), int64(len(large)))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(large, counts))

		agent.mu.Lock()
		defer agent.mu.Unlock()
		assert.Contains(t, agent.stored, "empty")
		assert.True(t, bytes.Equal(large, agent.stored["Latin-1 \xe9"]))
	})
}
