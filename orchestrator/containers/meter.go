package containers

import (
	"context"
	"slices"

	"rundata/edgeagent/api"
	"rundata/orchestrator/results"
	"rundata/orchestrator/runloop"
	"rundata/orchestrator/verdict"
	"rundata/testbed"
	"rundata/topologies"
)

// meter gathers the evidence for a run's verdict.
type meter struct {
	cluster *testbed.Cluster
	cpu     api.HostCPU
	links   []api.Status
}

func startMeter(ctx context.Context, cluster *testbed.Cluster) (m *meter, err error) {
	m = &meter{cluster: cluster, links: make([]api.Status, len(cluster.Agents))}
	err = cluster.Each(ctx, func(ctx context.Context, node int, agent *api.Client) (err error) {
		if m.links[node], err = agent.Status(ctx); err != nil {
			return err
		}
		return agent.WatchLink(ctx)
	})
	if err != nil {
		return nil, err
	}
	m.cpu, err = cluster.Agents[topologies.Master].HostCPU(ctx)
	return m, err
}

func (m *meter) finish(ctx context.Context, b *backend, outcome runloop.Outcome) (*results.Checks, error) {
	cpu, err := m.cluster.Agents[topologies.Master].HostCPU(ctx)
	if err != nil {
		return nil, err
	}
	links, reached := make([]api.Status, len(m.links)), make([]float64, len(m.links))
	err = m.cluster.Each(ctx, func(ctx context.Context, node int, agent *api.Client) (err error) {
		if links[node], err = agent.Status(ctx); err != nil {
			return err
		}
		reached[node], err = agent.EndWatch(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}

	worst := slices.Index(reached, slices.Min(reached))
	evidence := verdict.Evidence{
		SlotLag:     float64(b.took-b.due) / float64(max(1, b.due)),
		LinkReached: reached[worst], WorstLink: m.cluster.Topology().Nodes[worst].Name,
		SpareCPU: 1, SlowMotion: b.slowMotion,
	}
	if total := float64(cpu.Total - m.cpu.Total); total > 0 { // the counters move in ticks
		evidence.SpareCPU, evidence.StolenCPU = float64(cpu.Idle-m.cpu.Idle)/total, float64(cpu.Stolen-m.cpu.Stolen)/total
	}
	var sent int64
	for node, link := range links {
		sent += link.Sent - m.links[node].Sent
		evidence.Drops += link.Drops - m.links[node].Drops
	}
	addHistory(&evidence, outcome)
	judged := verdict.Judge(evidence)
	return &results.Checks{LinkBytes: int64(float64(sent) / b.data.scale), Faithful: judged.Faithful(), Verdict: judged}, nil
}

func addHistory(evidence *verdict.Evidence, outcome runloop.Outcome) {
	var jobTime float64
	for _, job := range outcome.Jobs {
		jobTime += job.Time()
	}
	evidence.ArrivalLag = outcome.LateArrival / (jobTime / float64(len(outcome.Jobs)))
	for _, task := range outcome.Tasks {
		evidence.FailedTasks += task.Failures
	}
	for _, move := range outcome.Moves {
		if move.Error != "" {
			evidence.FailedMoves++
		}
	}
}
