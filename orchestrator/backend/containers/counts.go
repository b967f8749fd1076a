package containers

import (
	"context"
	"maps"

	"rundata/orchestrator/core"
	"rundata/workloads/wordcount"
)

// verifyCounts holds every job to the plain count by digest, and each witness
// key for key. It returns the witnesses' counts, by the name to save them under.
func (s *stage) verifyCounts(ctx context.Context, b *backend, history core.History) (saved map[string]wordcount.Counts, verified bool, _ error) {
	saved, verified = map[string]wordcount.Counts{}, true
	for id, job := range history.Jobs {
		read := b.data.longestLike(id)
		longest, err := s.reference(ctx, b.data, read)
		if err != nil {
			return nil, false, err
		}
		verified = verified && b.digests[id] == longest.digests[job.Tasks-1]
		if !b.data.isWitness(id) {
			continue
		}
		read.blocks = job.Tasks
		plain, err := s.reference(ctx, b.data, read)
		if err != nil {
			return nil, false, err
		}
		counts, err := s.gather(ctx, job, history.Tasks)
		if err != nil {
			return nil, false, err
		}
		saved[b.data.countsName(id)] = counts
		verified = verified && maps.Equal(counts, plain.counts)
	}
	return saved, verified, nil
}

func (s *stage) gather(ctx context.Context, job core.Job, tasks []core.Task) (wordcount.Counts, error) {
	counts := wordcount.Counts{}
	for id := job.FirstTask; id < job.FirstTask+job.Tasks; id++ {
		encoded, err := s.cluster.Agents[tasks[id].Node].TakeCounts(ctx, int64(id))
		if err == nil {
			err = counts.AddEncoded(encoded)
		}
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}
