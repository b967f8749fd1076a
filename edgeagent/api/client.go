package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

// ErrLost is in the error of a call to an agent that has died or fallen silent.
var ErrLost = errors.New("lost the node")

const (
	// Silence is how long an agent may send nothing, though it is pinged, before it counts as lost.
	// A call may take any time.
	Silence = 30 * time.Second
	// pingAfter is the part of that which passes before the ping. gRPC allows no less.
	pingAfter = 10 * time.Second
)

// Client calls one node's agent. Calls may overlap, and their errors name the node.
// A client that has lost its agent is of no more use.
type Client struct {
	node    string
	conn    *conn
	channel *grpc.ClientConn
	agent   AgentClient

	runs        streamPool[Task, TaskResult]
	reducers    streamPool[Reducer, ReducerUpdate]
	validations streamPool[Kept, Validation]
}

// NewClient talks to the agent at the other end of stream, and closes that in the end.
// Closing stream must end a Read that is under way.
func NewClient(node string, stream io.ReadWriteCloser) (*Client, error) {
	c := &Client{node: node, conn: newConn(stream)}
	var err error
	c.channel, err = grpc.NewClient("passthrough:///agent",
		grpc.WithContextDialer(dialOnce(c.conn)),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithUnaryInterceptor(c.intercept),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: Silence}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{
			Time:                pingAfter,
			Timeout:             Silence - pingAfter,
			PermitWithoutStream: true,
		}),
		grpc.WithIdleTimeout(0), // closing an idle connection would end the agent
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
	)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", node, err), stream.Close())
	}
	c.agent = NewAgentClient(c.channel)
	c.runs.open = c.agent.Run
	c.reducers.open = c.agent.Reduce
	c.validations.open = c.agent.Validate
	c.channel.Connect()
	return c, nil
}

// dialOnce refuses gRPC's attempts to connect again: the agent has ended with its stream.
func dialOnce(conn net.Conn) func(context.Context, string) (net.Conn, error) {
	var used atomic.Bool
	return func(context.Context, string) (net.Conn, error) {
		if used.Swap(true) {
			return nil, net.ErrClosed
		}
		return conn, nil
	}
}

// Close ends the agent, and with it any task that it is running.
func (c *Client) Close() error {
	// The stream goes first, or gRPC would wait to take leave of an agent that has frozen.
	err := c.conn.closeWith(errors.New("was closed"))
	return errors.Join(err, c.channel.Close())
}

// Watch returns an [ErrLost] as soon as the agent is lost, or nil if ctx ends first.
func (c *Client) Watch(ctx context.Context) error {
	select {
	case <-c.conn.open.Done():
		return c.lost()
	case <-ctx.Done():
		return nil
	}
}

func (c *Client) lost() error {
	return fmt.Errorf("%s: %w: its agent %w", c.node, ErrLost, context.Cause(c.conn.open))
}

func (c *Client) intercept(
	ctx context.Context, method string, request, reply any,
	channel *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	return c.explain(ctx, invoke(ctx, method, request, reply, channel, options...))
}

// explain turns gRPC's error into one of three: ctx's cause, an [ErrLost], or the agent's own words.
func (c *Client) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if deadline, set := ctx.Deadline(); set && !time.Now().Before(deadline) {
		<-ctx.Done() // gRPC can notice a deadline just before the context does
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%s: %w", c.node, context.Cause(ctx))
	}
	failure := status.Convert(err)
	if failure.Code() == codes.Unavailable {
		_ = c.conn.Close() // as gRPC is about to, if it has not
	}
	if c.conn.open.Err() != nil {
		return c.lost()
	}
	return fmt.Errorf("%s: %s", c.node, failure.Message())
}
