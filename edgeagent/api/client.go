package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/rpc"
	"sync/atomic"
	"time"

	"rundata/topologies"
)

// ErrLost is in the error of a call to an agent that has died or fallen silent.
var ErrLost = errors.New("lost the node")

// Silence is how long an agent may take to answer a ping before it counts as lost.
const Silence = 30 * time.Second

// Client calls one node's agent. Calls may overlap.
type Client struct {
	node    string
	rpc     *rpc.Client
	uploads atomic.Int64 // begun so far
}

// NewClient talks to the agent at the other end of stream.
func NewClient(node string, stream io.ReadWriteCloser) *Client {
	return &Client{node: node, rpc: rpc.NewClient(stream)}
}

// Close ends the agent, and with it any task that it is running.
func (c *Client) Close() error { return c.rpc.Close() }

func call[Result any](ctx context.Context, c *Client, method string, argument any) (Result, error) {
	var result, zero Result
	done := make(chan error, 1)
	// Sending can block too, so even that is kept away from the caller.
	go func() { done <- c.rpc.Call(Service+"."+method, argument, &result) }()
	for {
		select {
		case err := <-done:
			if _, fromAgent := err.(rpc.ServerError); fromAgent { //nolint:errorlint // net/rpc does not wrap
				return zero, fmt.Errorf("%s: %w", c.node, err)
			} else if err != nil {
				return zero, fmt.Errorf("%s: %w: its agent is gone: %w", c.node, ErrLost, err)
			}
			return result, nil
		case <-ctx.Done():
			return zero, fmt.Errorf("%s: %w", c.node, context.Cause(ctx))
		case <-time.After(Silence / 3):
			// A call may take any time, for as long as the agent is alive.
			if method == "Ping" {
				continue
			}
			if err := c.Ping(ctx, Silence); err != nil && len(done) == 0 {
				return zero, err
			}
		}
	}
}

func do(ctx context.Context, c *Client, method string, argument any) error {
	_, err := call[Nothing](ctx, c, method, argument)
	return err
}

// callAbortable is for a task's calls. If ctx ends it has the agent stop, and still
// waits for the answer, so that the slot is known to be free.
func callAbortable[Result any](ctx context.Context, c *Client, method string, task int, argument any) (Result, error) {
	const again, patience = 10 * time.Millisecond, 5 * time.Second
	underWay, answered := context.WithCancel(context.WithoutCancel(ctx))
	aborted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(aborted)
		defer time.AfterFunc(patience, func() { c.Close() }).Stop()
		// An abort can overtake its call, and then does nothing.
		for underWay.Err() == nil && c.rpc.Call(Service+".Abort", task, &Nothing{}) == nil {
			select {
			case <-underWay.Done():
			case <-time.After(again):
			}
		}
	})
	result, err := call[Result](underWay, c, method, argument)
	answered()
	if !stop() {
		<-aborted // or it might strike the task's next attempt
	}
	return result, err
}

// Ping succeeds if the agent answers in time.
func (c *Client) Ping(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("%w: its agent was silent for %v", ErrLost, patience))
	defer cancel()
	return do(ctx, c, "Ping", Nothing{})
}

// Claim takes the node for this client until it closes or its process dies.
// It returns false if another has it.
func (c *Client) Claim(ctx context.Context) (bool, error) {
	return call[bool](ctx, c, "Claim", Nothing{})
}

// Boot starts the node's daemons, and returns once its DataNode stores blocks and is warm.
func (c *Client) Boot(ctx context.Context, b Boot) error { return do(ctx, c, "Boot", b) }

// Restarted reports whether the container has stopped since it was booted, and needs to be booted again.
func (c *Client) Restarted(ctx context.Context) (bool, error) {
	return call[bool](ctx, c, "Restarted", Nothing{})
}

// MarkReady sets [Status.Ready].
func (c *Client) MarkReady(ctx context.Context) error { return do(ctx, c, "MarkReady", Nothing{}) }

// Status reads the node's state from the kernel.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, "Status", Nothing{})
}

// HostCPU reads the CPU counters of the machine under the container.
func (c *Client) HostCPU(ctx context.Context) (HostCPU, error) {
	return call[HostCPU](ctx, c, "HostCPU", Nothing{})
}

// Shape limits the link in both directions and reads the limits back. The zero link lifts them.
func (c *Client) Shape(ctx context.Context, link topologies.Link) error {
	return do(ctx, c, "Shape", link)
}

// Prepare readies the slots, so that no task pays for connecting to the
// NameNode, and drops what earlier tasks left behind. No task may be running.
func (c *Client) Prepare(ctx context.Context, s Slots) error { return do(ctx, c, "Prepare", s) }

// RemoveAll deletes an HDFS file or folder, if it exists.
func (c *Client) RemoveAll(ctx context.Context, path string) error {
	return do(ctx, c, "RemoveAll", path)
}

// Locate asks the NameNode which node holds each block. It gives "" for one that is lost.
func (c *Client) Locate(ctx context.Context, paths []string) ([]string, error) {
	return call[[]string](ctx, c, "Locate", paths)
}

// Run runs a task. If ctx ends first, the task stops and its result says so.
func (c *Client) Run(ctx context.Context, t Task) (TaskResult, error) {
	return callAbortable[TaskResult](ctx, c, "Run", t.ID, t)
}

// Validate makes the bytes that a task kept the block's one copy. It stops as Run does.
func (c *Client) Validate(ctx context.Context, task int) (Validation, error) {
	return callAbortable[Validation](ctx, c, "Validate", task, task)
}

// TimerCost measures one reading of the clock that times batches.
func (c *Client) TimerCost(ctx context.Context) (time.Duration, error) {
	return call[time.Duration](ctx, c, "TimerCost", Nothing{})
}

// TakeCounts returns a task's counts as wordcount encodes them, and forgets them.
func (c *Client) TakeCounts(ctx context.Context, task int) ([]byte, error) {
	return call[[]byte](ctx, c, "TakeCounts", task)
}

// OfferStream listens for one connection, to send to without end, and returns the address.
func (c *Client) OfferStream(ctx context.Context) (string, error) {
	return call[string](ctx, c, "OfferStream", Nothing{})
}

// MeasureStream returns the rate at which a stream's payload arrives.
func (c *Client) MeasureStream(ctx context.Context, p Probe) (topologies.Rate, error) {
	return call[topologies.Rate](ctx, c, "MeasureStream", p)
}
