package shuffle

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/types/known/durationpb"

	"rundata/edgeagent/api"
	"rundata/edgeagent/stall"
)

const (
	// silence is how long a source may send nothing before the fetch fails.
	silence = 60 * time.Second
	// unreachable is how long its kernel may leave probes unanswered, which pass the link's queues.
	unreachable = 10 * time.Second
)

var dialer = net.Dialer{
	Timeout:         unreachable,
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: unreachable / 2, Interval: unreachable / 10, Count: 5},
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferBytes) }}

// sourceError is the failure to get a node's part.
type sourceError struct {
	node string
	err  error
}

func (e sourceError) Error() string { return fmt.Sprintf("fetch from %s: %v", e.node, e.err) }
func (e sourceError) Unwrap() error { return e.err }

type oversizeError struct{ bytes, padded int64 }

func (e oversizeError) Error() string {
	return fmt.Sprintf("the part has %d bytes, and does not fit in %d", e.bytes, e.padded)
}

// fetch copies the parts of other nodes to the spool. It does no more,
// so that the links alone decide how long it takes.
func (r *reducer) fetch(ctx context.Context) error {
	transfers, ctx := errgroup.WithContext(ctx)
	transfers.SetLimit(max(1, int(r.ParallelFetches)))
	for i, source := range r.Sources {
		if source.Node == r.node.config.Name {
			continue
		}
		transfers.Go(func() error { // which waits its turn
			if err := r.transfer(ctx, i); err != nil {
				return sourceError{source.Node, err}
			}
			return nil
		})
	}
	return transfers.Wait()
}

// transfer fetches the part of the ith source.
func (r *reducer) transfer(ctx context.Context, i int) error {
	source, part := r.Sources[i], r.result.Parts[i]
	server, known := r.node.config.Servers[source.Node]
	if !known {
		return errors.New("the cluster has no such node")
	}
	part.Dialled = r.elapsed()
	watch := stall.Start()
	conn, err := dialer.DialContext(ctx, "tcp", server)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	request := &api.PartRequest{From: r.From, To: r.To, Tasks: source.Tasks, PaddedBytes: source.PaddedBytes}
	err = buffered(conn, func(out *bufio.Writer) error {
		_, err := protodelim.MarshalTo(out, request)
		return err
	})
	if err != nil {
		return err
	}

	in := readers.Get().(*bufio.Reader)
	defer readers.Put(in)
	in.Reset(impatient{conn, watch})
	var header api.PartHeader
	if err := protodelim.UnmarshalFrom(in, &header); err != nil {
		return fmt.Errorf("no answer: %w", err)
	}
	part.Bytes = header.Bytes
	padding := paddingFor(request, header.Bytes)
	switch {
	case header.Error != "":
		return errors.New(header.Error)
	case padding < 0:
		return oversizeError{bytes: header.Bytes, padded: source.GetPaddedBytes()}
	}

	// Each transfer has its own stretch of the spool.
	start := r.spooled.Add(header.Bytes) - header.Bytes
	err = buffered(io.NewOffsetWriter(r.spool, start), func(out *bufio.Writer) (err error) {
		part.RemoteBytes, err = io.CopyN(out, in, header.Bytes)
		return err
	})
	if err == nil {
		var skipped int
		skipped, err = in.Discard(int(padding))
		part.RemoteBytes += int64(skipped)
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("the stream ended after %d of %d bytes", part.RemoteBytes, header.Bytes+padding)
	} else if err != nil {
		return err
	}
	part.Ended = r.elapsed()
	part.LongestSilence = durationpb.New(watch.Longest())
	return nil
}

func (r *reducer) elapsed() *durationpb.Duration { return durationpb.New(time.Since(r.began)) }

// impatient gives up on a silent source.
type impatient struct {
	conn  net.Conn
	watch *stall.Watch
}

func (c impatient) Read(p []byte) (int, error) {
	_ = c.conn.SetReadDeadline(time.Now().Add(silence))
	return c.watch.Read(c.conn, p)
}
