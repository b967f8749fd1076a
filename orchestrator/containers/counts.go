package containers

import (
	"context"
	"maps"

	"rundata/orchestrator/core"
	"rundata/workloads/wordcount"
)

// verifyCounts holds every job to the plain count of its data set by digest,
// and the last job to read each set whole word for word. It returns those last counts.
func (s *stage) verifyCounts(ctx context.Context, b *backend, history core.History) (counts map[string]wordcount.Counts, verified bool, err error) {
	counts, verified = map[string]wordcount.Counts{}, true
	for id, job := range history.Jobs {
		verified = verified && b.digests[id] == s.sets[job.Set].digests[job.Tasks]
		if id != b.data.lastReader[job.Set] {
			continue
		}
		name := b.data.plan.Sets[job.Set].Name
		counts[name] = wordcount.Counts{}
		for task := job.FirstTask; task < job.FirstTask+job.Tasks; task++ {
			encoded, err := s.cluster.Agents[history.Tasks[task].Node].TakeCounts(ctx, task)
			if err == nil {
				err = counts[name].AddEncoded(encoded)
			}
			if err != nil {
				return nil, false, err
			}
		}
		verified = verified && maps.Equal(counts[name], s.sets[job.Set].plain)
	}
	return counts, verified, nil
}
