package containers

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"rundata/topologies"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// reading is some work on the leading blocks of a data set.
type reading struct {
	set, blocks int
	work        work.Spec
}

// reference is the independent count that jobs are held to.
type reference struct {
	counts wordcount.Counts
	// digests holds that count's digest after each block.
	digests []wordcount.Digest
}

// reference counts plainly, once for as long as the data stays.
func (s *stage) reference(ctx context.Context, d data, r reading) (reference, error) {
	ref, known := s.references[r]
	if known {
		return ref, nil
	}
	ref.counts = wordcount.Counts{}
	var sum wordcount.Digest
	for i := range r.blocks {
		if ctx.Err() != nil {
			return reference{}, context.Cause(ctx)
		}
		text, err := d.texts[r.set].Read(i)
		if err == nil && r.work.Kind == work.Command {
			text, err = s.pipe(ctx, r.work, text)
		}
		if err != nil {
			return reference{}, fmt.Errorf("block %d of %s: %w", i, d.plan.Sets[r.set].Name, err)
		}
		counts := wordcount.Counts{}
		r.work.AddPlain(counts, text)
		for key, count := range counts {
			ref.counts[key] += count
		}
		sum = sum.Add(counts.Digest())
		ref.digests = append(ref.digests, sum)
	}
	s.references[r] = ref
	return ref, nil
}

// pipe runs the user's command on the master, fed by the host and not by HDFS or an agent.
func (s *stage) pipe(ctx context.Context, command work.Spec, block []byte) ([]byte, error) {
	const slowest = 50e3 // bytes a second
	limit := work.Patience + time.Duration(len(block)/slowest)*time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not end in %v", limit))
	defer cancel()
	var printed bytes.Buffer
	var complaints work.Complaints
	status, err := s.bed.Exec(ctx, s.cluster.Topology().Nodes[topologies.Master].Name, command.Argv(), bytes.NewReader(block), &work.Output{To: &printed}, &complaints)
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d", status)
	}
	if err != nil {
		return nil, complaints.Explain(cmp.Or(context.Cause(ctx), err))
	}
	return printed.Bytes(), nil
}
