package containers

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/orchestrator/results"
	"rundata/testbed"
	"rundata/topologies"
	"rundata/workloads/wordcount"
)

// backend runs one trial on the agents: tasks.go its tasks, and nodes.go its
// timed events and failures. Every time that it reports is taken on the host's
// clock, and stretched to full scale.
type backend struct {
	ctx     context.Context // of the calls, which outlive Launch and Apply
	cancel  context.CancelFunc
	cluster *testbed.Cluster
	data    data
	// second is how long a full-scale second really takes.
	second     float64
	slowMotion float64
	profile    bool

	began   time.Time
	nodes   []node
	calls   sync.WaitGroup
	reports chan report
	pending []core.Event // what Apply has to report

	digests     map[core.StageID]wordcount.Digest
	due, took   time.Duration // over all tasks
	lags        lags
	transfers   transfers
	batches     []results.Batch
	lostNodes   []string
	failedMoves int
	lateChange  float64 // the most by which an edge came back late, or a rate changed
}

// A report is news from a call, to be taken in on the run loop's goroutine.
type report func() ([]core.Event, error)

func (r *Runner) newBackend(ctx context.Context, d data, slowMotion float64) *backend {
	b := &backend{
		cluster: r.cluster, data: d, second: d.scale * slowMotion * float64(time.Second),
		slowMotion: slowMotion, profile: r.Profile,
		nodes: make([]node, len(r.cluster.Agents)), reports: make(chan report, 1024), digests: map[core.StageID]wordcount.Digest{},
	}
	b.transfers = newTransfers(r.cluster.Topology(), d.plan.Events, slowMotion)
	b.ctx, b.cancel = context.WithCancel(ctx)
	return b
}

func (b *backend) start() {
	for i, spec := range b.cluster.Topology().Nodes {
		b.nodes[i] = node{name: spec.Name, link: spec.Link}
		b.markUp(i)
	}
	b.began = time.Now()
}

// stop aborts what is under way, so that the next trial finds every slot free.
func (b *backend) stop() {
	b.cancel()
	b.calls.Wait()
}

func (b *backend) fullScale(d time.Duration) float64 { return float64(d) / b.second }

func (b *backend) Now() float64 { return b.fullScale(time.Since(b.began)) }

func (b *backend) send(r report) {
	select {
	case b.reports <- r:
	case <-b.ctx.Done():
	}
}

func (b *backend) Wait(ctx context.Context, deadline float64) ([]core.Event, error) {
	if events := b.pending; len(events) > 0 {
		b.pending = nil
		return events, nil
	}
	// A day at a time keeps a far deadline from overflowing; the caller waits again.
	timer := time.NewTimer(time.Duration(min(math.Ceil((deadline-b.Now())*b.second), float64(24*time.Hour))))
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-timer.C:
			return nil, nil
		case r := <-b.reports:
			if events, err := r(); len(events) > 0 || err != nil {
				return events, err
			}
		}
	}
}

// complain reports an error, if there is one, from a node in one of its lives.
// An edge can be lost and brought back; anything else ends the run.
func (b *backend) complain(i int, during life, err error) {
	if err == nil {
		return
	}
	b.send(func() ([]core.Event, error) {
		switch {
		case i == topologies.Master || !errors.Is(err, api.ErrLost):
			return nil, err
		case during.over(): // it is known to have gone down
			return nil, nil
		}
		return b.lose(i, err), nil
	})
}
