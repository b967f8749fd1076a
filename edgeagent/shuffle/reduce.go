package shuffle

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// reducer is a reducer under way.
type reducer struct {
	*api.Reducer
	node   *Node
	began  time.Time
	result *api.ReducerResult
	// spool holds the parts from other nodes, end to end and without their padding.
	spool   *os.File
	spooled atomic.Int64
}

// Reduce runs a reducer until it is done or ctx ends. It calls fetched as soon as it needs
// no other node any more, and gives counted each key of its answer, with its count.
func (n *Node) Reduce(
	ctx context.Context, request *api.Reducer,
	fetched func(*durationpb.Duration), counted func(key []byte, count uint64),
) (*api.ReducerResult, error) {
	r := &reducer{Reducer: request, node: n, began: time.Now(), result: &api.ReducerResult{}}
	for range request.Sources {
		r.result.Parts = append(r.result.Parts, &api.Part{})
	}
	err := r.run(ctx, fetched, counted)
	r.result.Took = r.elapsed()
	if err != nil && ctx.Err() != nil { // whatever else went wrong followed from that
		return r.result, context.Cause(ctx)
	}
	if failed, ok := errors.AsType[sourceError](err); ok {
		r.result.FailedSource = failed.node
	}
	if oversize, ok := errors.AsType[oversizeError](err); ok {
		r.result.OversizeBytes = oversize.bytes
	}
	return r.result, err
}

func (r *reducer) run(
	ctx context.Context, fetched func(*durationpb.Duration), counted func(key []byte, count uint64),
) (err error) {
	if r.spool, err = namelessFile(r.node.config.Folder); err != nil {
		return err
	}
	defer r.spool.Close()
	if err := r.fetch(ctx); err != nil {
		return err
	}
	r.result.Fetched = r.elapsed()
	fetched(r.result.Fetched)

	answer := newSum(&r.node.config, byHash(r.HashSeed))
	defer answer.close()
	if r.Command == "" {
		err = r.addParts(ctx, answer)
	} else {
		err = r.pipeParts(ctx, answer)
	}
	if err != nil {
		return err
	}
	return r.finish(ctx, answer, counted)
}

// addParts adds the node's own part, and those in the spool.
func (r *reducer) addParts(ctx context.Context, total *sum) error {
	for i, source := range r.Sources {
		if source.Node != r.node.config.Name {
			continue
		}
		part, size, err := r.node.part(source.Tasks, r.From, r.To)
		if err != nil {
			return sourceError{source.Node, err}
		}
		r.result.Parts[i].Bytes = size
		if err := total.addAll(ctx, part, size); err != nil {
			return err
		}
	}
	size := r.spooled.Load()
	return total.addAll(ctx, io.NewSectionReader(r.spool, 0, size), size)
}

// pipeParts gives the command each key as often as its count, and adds the lines that it prints.
func (r *reducer) pipeParts(ctx context.Context, printed *sum) error {
	input := newSum(&r.node.config, byText)
	defer input.close()
	if err := r.addParts(ctx, input); err != nil {
		return err
	}
	stdin, err := work.Pipe(ctx, r.node.config.Argv(r.Command), func(line []byte) { printed.add(line, 1) })
	if err != nil {
		return err
	}
	err = buffered(stoppableWriter{ctx, stdin}, func(out *bufio.Writer) error {
		return input.each(ctx, func(r record) error {
			for range r.count {
				_, _ = out.Write(r.key) // the next write reports any error
				if err := out.WriteByte('\n'); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return cmp.Or(err, stdin.Close())
}

// stoppableWriter fails once its context has ended. A command's input never does by itself.
type stoppableWriter struct {
	ctx context.Context
	to  io.Writer
}

func (s stoppableWriter) Write(p []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	return s.to.Write(p)
}

// finish goes through the answer once, for its digest, for counted, and for the output.
func (r *reducer) finish(ctx context.Context, answer *sum, counted func(key []byte, count uint64)) (err error) {
	var digest wordcount.Digest
	records := func(visit func(record) error) error {
		return answer.each(ctx, func(r record) error {
			digest = digest.AddWord(r.key, r.count)
			counted(r.key, r.count)
			return visit(r)
		})
	}
	if r.KeepOutput {
		r.result.OutputBytes, err = r.node.keep(r.Id, answer.order, records)
	} else {
		err = records(func(record) error { return nil })
	}
	if err == nil {
		r.result.Words, r.result.HashSum = digest.Words, digest.Sum
	}
	return err
}
