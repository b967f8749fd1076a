package pace

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const ms = time.Millisecond

func TestALocalBlockTakesItsSizeOverTheSpeed(t *testing.T) {
	p := New(1000, 1.0/16)
	for range 10 {
		p.Count(100, 0)
	}
	assert.Equal(t, time.Second, p.Due())
	assert.Zero(t, p.Waited())
}

func TestComputeOverlapsTransfer(t *testing.T) {
	for _, test := range []struct{ gap, due, waited time.Duration }{
		{gap: 10 * ms, due: 1010 * ms, waited: 10 * ms},    // only the first batch is waited for
		{gap: 300 * ms, due: 3100 * ms, waited: 2100 * ms}, // only the last is counted after the transfer
	} {
		p := New(1000, 1)
		for batch := range 10 {
			p.Count(100, time.Duration(batch+1)*test.gap)
		}
		assert.Equal(t, test.due, p.Due())
		assert.Equal(t, test.waited, p.Waited())
	}
}

func TestASlowTransferTakesTheSameAtAnyScale(t *testing.T) {
	fullScale := func(batches int, scale float64) time.Duration {
		p := New(1000, scale)
		for batch := range batches {
			p.Count(100, time.Duration(batch+1)*300*ms)
		}
		return time.Duration(float64(p.Due()) / scale)
	}
	assert.Equal(t, fullScale(160, 1), fullScale(10, 1.0/16))
}

func TestASlotWorksInBurstsAndWakesBeforeItIsDue(t *testing.T) {
	p := New(1000, 1)
	var now time.Duration
	rests := 0
	for range 400 {
		if rest := p.Rest(now); rest > 0 {
			now += rest
			rests++
			assert.Equal(t, slack, p.Due()-now)
		}
		p.Count(25, 0)
	}
	assert.InDelta(t, 400/5, rests, 2)
}

func TestSlowWorkIsNotTakenForASlowNetwork(t *testing.T) {
	// Ten batches that should take 1 s each.
	waitedForWork := func(reading, working time.Duration) time.Duration {
		p := New(100, 1)
		for i := range 10 {
			p.Spent(reading, working)
			p.Count(100, time.Duration(i)*(reading+working)+reading)
		}
		return p.WaitedForHost()
	}
	assert.Equal(t, 18*time.Second, waitedForWork(0, 3*time.Second))
	assert.Zero(t, waitedForWork(3*time.Second, time.Millisecond), "the network is slow")
	assert.Zero(t, waitedForWork(5*time.Second, 2*time.Second), "the network is slower still")
}

func TestALateWakingIsNotTakenForASlowNetwork(t *testing.T) {
	waitedForHost := func(woke time.Duration) time.Duration {
		p := New(100, 1)
		p.Count(100, 0)
		p.Woke(woke)
		p.Count(100, 3*time.Second)
		return p.WaitedForHost()
	}
	assert.Equal(t, 2*time.Second, waitedForHost(3*time.Second))
	assert.Zero(t, waitedForHost(time.Second-slack), "it woke in time, and the batch was late")
}
