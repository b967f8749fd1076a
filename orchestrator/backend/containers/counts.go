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
	for id, stage := range history.Stages {
		read := b.data.longestLike(stage.Spec)
		longest, err := s.reference(ctx, b.data, read)
		if err != nil {
			return nil, false, err
		}
		verified = verified && b.digests[core.StageID(id)] == longest.digests[stage.Tasks-1]
		if !b.data.isWitness(stage.Spec) {
			continue
		}
		read.blocks = stage.Tasks
		plain, err := s.reference(ctx, b.data, read)
		if err != nil {
			return nil, false, err
		}
		counts, err := s.gather(ctx, stage, history.Tasks)
		if err != nil {
			return nil, false, err
		}
		saved[b.data.countsName(stage.Spec)] = counts
		verified = verified && maps.Equal(counts, plain.counts)
	}
	return saved, verified, nil
}

func (s *stage) gather(ctx context.Context, stage core.Stage, tasks []core.Task) (wordcount.Counts, error) {
	counts := wordcount.Counts{}
	for id := stage.FirstTask; id < stage.FirstTask+core.TaskID(stage.Tasks); id++ {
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
