package api

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"time"
)

// Both ends use these. Fixed windows turn off gRPC's search for the best size,
// which would add a ping and its answer, through Docker, to almost every call.
const (
	streamWindow = 1 << 20
	connWindow   = 4 << 20
	// maxMessage is no limit: a profile grows with its block, and a look-up with the data.
	maxMessage = math.MaxInt32
)

// conn is an exec stream as the one connection that gRPC will ever have. It
// remembers why it ended, which gRPC's errors tell only in part.
type conn struct {
	// Closing stream must end a Read that is under way.
	stream io.ReadWriteCloser
	// open ends with the connection, and has the first cause that was given.
	open context.Context
	end  context.CancelCauseFunc
}

func newConn(stream io.ReadWriteCloser) *conn {
	open, end := context.WithCancelCause(context.Background())
	return &conn{stream: stream, open: open, end: end}
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.stream.Read(p)
	if err != nil {
		c.end(fmt.Errorf("is gone: %w", err))
	}
	return n, err
}

// Write holds back its error until the reading side has failed too. That one
// knows how the agent ended, where this knows only of a broken pipe.
func (c *conn) Write(p []byte) (int, error) {
	n, err := c.stream.Write(p)
	if err != nil {
		<-c.open.Done()
	}
	return n, err
}

// Close is gRPC's. If the stream has not failed, gRPC has given up waiting for an answer.
func (c *conn) Close() error { return c.closeWith(fmt.Errorf("was silent for %v", Silence)) }

// closeWith takes what to say of the agent.
func (c *conn) closeWith(cause error) error {
	c.end(cause)
	return c.stream.Close()
}

// An exec stream has no addresses and no deadlines. When gRPC times out, it calls Close.

func (*conn) LocalAddr() net.Addr              { return execAddr }
func (*conn) RemoteAddr() net.Addr             { return execAddr }
func (*conn) SetDeadline(time.Time) error      { return nil }
func (*conn) SetReadDeadline(time.Time) error  { return nil }
func (*conn) SetWriteDeadline(time.Time) error { return nil }

var execAddr = &net.UnixAddr{Net: "exec", Name: "stdio"}
