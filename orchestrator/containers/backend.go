package containers

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/orchestrator/overhead"
	"rundata/testbed"
	"rundata/topologies"
	"rundata/workloads/wordcount"
)

// backend runs one trial's tasks on the agents. Every time that it reports is
// taken on the host's clock, and stretched to full scale.
type backend struct {
	ctx     context.Context // of the calls, which outlive Launch
	cluster *testbed.Cluster
	data    data
	// second is how long a full-scale second really takes.
	second     float64
	slowMotion float64
	profile    bool

	began   time.Time
	calls   sync.WaitGroup
	reports chan report

	digests   []wordcount.Digest // by job
	due, took time.Duration      // over all tasks
	profiles  []overhead.Task
}

// report is an agent's answer, or the loss of the agent.
type report struct {
	event  core.Event
	launch core.Launch
	result api.TaskResult
	took   time.Duration
	err    error
}

func newBackend(ctx context.Context, cluster *testbed.Cluster, d data, slowMotion float64, profile bool) *backend {
	return &backend{
		ctx: ctx, cluster: cluster, data: d, second: d.scale * slowMotion * float64(time.Second), slowMotion: slowMotion, profile: profile,
		reports: make(chan report, 1024), digests: make([]wordcount.Digest, len(d.plan.Jobs)),
	}
}

func (b *backend) start() { b.began = time.Now() }

func (b *backend) fullScale(d time.Duration) float64 { return float64(d) / b.second }

func (b *backend) Now() float64 { return b.fullScale(time.Since(b.began)) }

func (b *backend) Launch(l core.Launch) error {
	b.calls.Go(func() {
		agent, began := b.cluster.Agents[l.Node], time.Now()
		result, err := agent.Run(b.ctx, api.Task{
			ID: l.Task, Slot: l.Slot, Path: b.data.path(l.Block), Speed: b.speed(l), Scale: b.data.scale,
			Keep: l.Keep, KeepCounts: l.Job == b.data.lastReader[l.Block.Set], Profile: b.profile,
		})
		b.reports <- report{event: b.taskEnded(l.Task, result), launch: l, result: result, took: time.Since(began), err: err}
		if l.Keep && err == nil && result.Error == "" {
			validation, err := agent.Validate(b.ctx, l.Task)
			b.reports <- report{event: core.Event{Kind: core.MoveEnded, At: b.Now(), Task: l.Task, Error: validation.Error}, err: err}
		}
	})
	return nil
}

// speed is the pace at which a task takes its planned time on its node.
func (b *backend) speed(l core.Launch) topologies.Rate {
	seconds, _, _ := b.data.plan.Times(l.Job, l.Block.Index)
	return topologies.Rate(float64(l.Bytes) / (seconds * b.cluster.Topology().Nodes[l.Node].Slowdown * b.slowMotion))
}

func (b *backend) taskEnded(task int, result api.TaskResult) core.Event {
	return core.Event{
		Kind: core.TaskEnded, At: b.Now(), Task: task, Error: result.Error,
		Source:   slices.IndexFunc(b.cluster.Topology().Nodes, func(n topologies.Node) bool { return n.Name == result.Source }),
		Compute:  b.fullScale(result.Took - result.Waited),
		WANBytes: int64(math.Round(float64(result.RemoteBytes) / b.data.scale)),
	}
}

func (b *backend) Wait(ctx context.Context, deadline float64) ([]core.Event, error) {
	// A day at a time keeps a far deadline from overflowing; the caller waits again.
	timer := time.NewTimer(time.Duration(min(math.Ceil((deadline-b.Now())*b.second), float64(24*time.Hour))))
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-timer.C:
		return nil, nil
	case r := <-b.reports:
		if r.err != nil {
			return nil, r.err
		}
		if r.event.Kind == core.TaskEnded && r.event.Error == "" {
			b.tally(r)
		}
		return []core.Event{r.event}, nil
	}
}

func (b *backend) tally(r report) {
	b.digests[r.launch.Job] = b.digests[r.launch.Job].Add(r.result.Digest)
	b.due, b.took = b.due+r.result.Due, b.took+r.took
	if b.profile {
		b.profiles = append(b.profiles, overhead.Task{ID: r.launch.Task, Keep: r.launch.Keep, TaskResult: r.result})
	}
}

// drain waits out the tasks of a trial that failed, so that the next finds every slot free.
func (b *backend) drain() {
	go func() {
		b.calls.Wait()
		close(b.reports)
	}()
	for range b.reports { //nolint:revive // only the waiting matters
	}
}
