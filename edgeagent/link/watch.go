//go:build linux

package link

import (
	"slices"
	"time"

	"github.com/vishvananda/netlink"
	"gonum.org/v1/gonum/stat"
)

const (
	watchInterval = 100 * time.Millisecond
	// minBusyIntervals is the least that a link is judged on.
	minBusyIntervals = 10
	// minBusyBytes is the least that an interval must allow for, or whole frames would blur it.
	minBusyBytes = 100 * 1514
)

// Watch samples both directions' queues until stop closes. It returns the
// share of its rate that the worse one reached while it had packets waiting,
// or 1 if neither was busy for long.
func Watch(stop <-chan struct{}) (float64, error) {
	out, in, err := devices()
	if err != nil {
		return 0, err
	}
	meters := []meter{{device: out}, {device: in}}
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return min(meters[0].reached(), meters[1].reached()), nil
		case <-ticker.C:
		}
		for i := range meters {
			found, err := queues(meters[i].device)
			if err != nil {
				return 0, err
			}
			if bucket := found.bucket; bucket != nil {
				meters[i].add(sample{time.Now(), bucket.Statistics.Basic.Bytes, bucket.Statistics.Queue.Backlog > 0}, float64(bucket.Rate))
			}
		}
	}
}

type sample struct {
	at   time.Time
	sent uint64
	busy bool
}

type meter struct {
	device netlink.Link
	last   sample
	rate   float64 // at last
	shares []float64
}

func (m *meter) add(now sample, rate float64) {
	if m.last.busy && now.busy && rate == m.rate {
		allowed := rate * now.at.Sub(m.last.at).Seconds()
		if allowed < minBusyBytes {
			return
		}
		m.shares = append(m.shares, float64(now.sent-m.last.sent)/allowed)
	}
	m.last, m.rate = now, rate
}

// reached is the upper quartile: a queue that is busy at both ends of an
// interval may still have run dry within it, through no fault of the host's.
func (m *meter) reached() float64 {
	if len(m.shares) < minBusyIntervals {
		return 1
	}
	slices.Sort(m.shares)
	return stat.Quantile(0.75, stat.Empirical, m.shares, nil)
}
