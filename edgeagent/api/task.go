package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
)

// stopTimeout is how long an agent may take to stop a task, before it is ended along with the task.
const stopTimeout = 5 * time.Second

var errAborted = errors.New("aborted")

// Run runs a task. If ctx ends first, the task stops and its result says so.
// Either way the slot is free when Run returns.
func (c *Client) Run(ctx context.Context, task *Task) (*TaskResult, error) {
	return callStoppable(ctx, c, c.agent.Run, task)
}

// Validate makes the bytes that a task kept the block's one copy. It stops as Run does.
func (c *Client) Validate(ctx context.Context, task int64) (*Validation, error) {
	return callStoppable(ctx, c, c.agent.Validate, &TaskRef{Id: task})
}

// callStoppable sends one request and waits for its result, even if ctx ends.
//
// A cancelled gRPC call returns at once, while the agent still has the slot, and
// the next task there would be refused. So the call is not given ctx. When ctx
// ends, only the sending half is closed, which [ServeStoppable] takes as the sign
// to stop. That travels behind its own request, so it can neither overtake it nor
// reach the task's next attempt.
func callStoppable[Request, Result any](
	ctx context.Context, c *Client,
	open func(context.Context, ...grpc.CallOption) (grpc.BidiStreamingClient[Request, Result], error),
	request *Request,
) (*Result, error) {
	call, endCall := context.WithCancel(context.WithoutCancel(ctx))
	defer endCall()
	defer context.AfterFunc(ctx, func() { c.closeUnlessStopped(call) })()

	stream, err := open(call)
	if err == nil {
		err = stream.Send(request)
	}
	if err != nil && !errors.Is(err, io.EOF) { // Recv has the cause of an EOF
		return nil, c.explain(call, err)
	}
	defer context.AfterFunc(ctx, func() { _ = stream.CloseSend() })()

	result, err := stream.Recv()
	return result, c.explain(call, err)
}

// closeUnlessStopped ends an agent that keeps a stopped call waiting.
func (c *Client) closeUnlessStopped(call context.Context) {
	select {
	case <-call.Done():
	case <-time.After(stopTimeout):
		_ = c.conn.closeWith(fmt.Errorf("did not stop a task in %v", stopTimeout))
	}
}

// ServeStoppable is the agent's side of Run and Validate. It sends the result of
// do, whose context ends if the caller closes or cancels its stream.
func ServeStoppable[Request, Result any](
	stream grpc.BidiStreamingServer[Request, Result],
	do func(context.Context, *Request) (*Result, error),
) error {
	request, err := stream.Recv()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(stream.Context())
	defer stop(nil)
	go func() {
		_, _ = stream.Recv() // the end of this call ends it too
		stop(errAborted)
	}()
	result, err := do(ctx, request)
	if err != nil {
		return err
	}
	return stream.Send(result)
}
