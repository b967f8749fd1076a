package api

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests run on synctest's clock, so their seconds are exact and cost nothing.

func TestCallsOverlapAndMayTakeAnyTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := connect(t)
		began := time.Now()
		var calls sync.WaitGroup
		for id := range 20 {
			calls.Go(func() {
				result, err := c.Run(t.Context(), Task{ID: id})
				assert.NoError(t, err)
				assert.Equal(t, TaskResult{RemoteBytes: int64(id)}, result)
			})
		}
		calls.Wait()
		assert.Equal(t, taskTime, time.Since(began))
	})
}

func TestAnAgentsErrorNamesTheNodeAndDoesNotLoseIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := connect(t)
		err := c.Put(t.Context(), Block{Path: "/empty"})
		require.EqualError(t, err, "edge1: a block cannot be empty")
		require.NotErrorIs(t, err, ErrLost)
		assert.NoError(t, c.Ping(t.Context(), time.Second))
	})
}

func TestACancelledTaskIsStoppedAndWaitedFor(t *testing.T) {
	// With no time at all, the cancelling may reach the agent before the task does.
	for _, after := range []time.Duration{0, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := connect(t)
			var other sync.WaitGroup
			other.Go(func() {
				result, err := c.Run(t.Context(), Task{ID: 2})
				assert.NoError(t, err)
				assert.Empty(t, result.Error, "another task goes on")
			})
			ctx, cancel := context.WithTimeout(t.Context(), after)
			defer cancel()
			began := time.Now()
			result, err := c.Run(ctx, Task{ID: 1})
			require.NoError(t, err)
			assert.Equal(t, "aborted", result.Error)
			assert.InDelta(t, (after + stopTime).Seconds(), time.Since(began).Seconds(), 0.1, "the slot is free by then")

			result, err = c.Run(t.Context(), Task{ID: 1})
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
	}{
		"it dies":                       {func(a *fakeAgent, _ func()) { a.die() }, 0},
		"it freezes":                    {func(a *fakeAgent, _ func()) { a.freeze() }, Silence + Silence/3},
		"it freezes, and we then leave": {func(a *fakeAgent, cancel func()) { a.freeze(); cancel() }, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, agent := connect(t)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				began := time.Now()
				time.AfterFunc(time.Second, func() { test.harm(agent, cancel) })
				_, err := c.Run(ctx, Task{})
				require.ErrorIs(t, err, ErrLost)
				require.ErrorContains(t, err, "edge1")
				assert.LessOrEqual(t, time.Since(began), time.Second+test.within)
			})
		})
	}
}

func TestACancelledCallReturnsItsCauseAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, agent := connect(t)
		agent.freeze()
		cause := errors.New("Ctrl-C")
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, cause)
		defer cancel()
		began := time.Now()
		require.ErrorIs(t, c.Ping(ctx, time.Hour), cause)
		assert.Equal(t, time.Second, time.Since(began))
	})
}

func TestABlockArrivesWholeThoughAnEarlierPutWasCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, agent := connect(t)
		block := Block{Path: "/block", Data: make([]byte, 5<<20+1)}
		_, _ = rand.NewChaCha8([32]byte{}).Read(block.Data)

		ctx, cancel := context.WithTimeout(t.Context(), 5*pieceTime/2)
		defer cancel()
		require.ErrorIs(t, c.Put(ctx, block), context.DeadlineExceeded)
		require.NoError(t, c.Put(t.Context(), block))

		agent.mu.Lock()
		defer agent.mu.Unlock()
		assert.True(t, bytes.Equal(block.Data, agent.blocks[block.Path]))
		assert.LessOrEqual(t, agent.largestPiece, 1<<20, "a small node could not decode more")
		assert.Empty(t, agent.uploads, "the first attempt's pieces are dropped")
	})
}
