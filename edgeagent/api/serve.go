package api

import (
	"context"
	"errors"
	"io"
	"math"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

// Serve answers calls until stream ends. It does not wait for calls under way.
func Serve(agent AgentServer, stream io.ReadWriteCloser) error {
	server := grpc.NewServer(
		// The agent never pings: an orchestrator that is suspended must find it still there.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: math.MaxInt64}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 1, PermitWithoutStream: true}),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connWindow),
		grpc.MaxRecvMsgSize(maxMessage),
	)
	RegisterAgentServer(server, agent)
	err := server.Serve(&listener{conn: newConn(stream)})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// listener accepts one connection, and fails when that ends.
type listener struct {
	conn     *conn
	accepted bool
}

func (l *listener) Accept() (net.Conn, error) {
	if !l.accepted {
		l.accepted = true
		return l.conn, nil
	}
	<-l.conn.open.Done()
	return nil, context.Cause(l.conn.open)
}

func (*listener) Close() error   { return nil }
func (*listener) Addr() net.Addr { return execAddr }
