//go:build linux

package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rundata/edgeagent/stall"
)

const (
	// silence is how long a daemon may say nothing before a call fails.
	silence = 60 * time.Second
	// unreachable is how long its kernel may. That can be much less: what is
	// timed here passes the link's queues, so a slow link is not taken for a dead one.
	unreachable = 10 * time.Second
)

// Tap is given every new connection. The fault tests' agent sets it, to stop a move at a chosen byte.
var Tap = func(conn *net.TCPConn) net.Conn { return conn }

var (
	dataNodeDialer = net.Dialer{
		Timeout:         unreachable,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: unreachable / 2, Interval: unreachable / 10, Count: 5},
	}
	nameNodeDialer = net.Dialer{Timeout: unreachable, KeepAliveConfig: dataNodeDialer.KeepAliveConfig, Control: neverLate}
)

// neverLate bounds the time for which a call is sent again, and drops it when
// its connection closes. Otherwise a rename that was given up could still
// arrive, once a cut link is back.
func neverLate(_, _ string, socket syscall.RawConn) (err error) {
	closed := socket.Control(func(fd uintptr) {
		err = errors.Join(
			unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(unreachable.Milliseconds())),
			unix.SetsockoptLinger(int(fd), unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1}))
	})
	return errors.Join(closed, err)
}

func (c *Client) dialNameNode(_ context.Context, _, address string) (net.Conn, error) {
	return c.dial(&nameNodeDialer, address, func() { c.broken.Store(true) })
}

// dialDataNode sees where bytes really go. HDFS quietly sends a write to
// another node when the local one is full or not yet registered.
func (c *Client) dialDataNode(_ context.Context, _, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if c.localOnly && host != c.pool.Self {
		return nil, fmt.Errorf("the NameNode chose the DataNode at %s: this node's is down or full", host)
	}
	c.dialledAt, c.watch = time.Now(), stall.Start()
	conn, err := c.dial(&dataNodeDialer, address, func() {})
	if err != nil {
		return nil, err
	}
	c.dialled = host
	c.conns = append(c.conns, conn)
	return watchedConn{conn, c.watch}, nil
}

// watchedConn times a daemon's silences.
type watchedConn struct {
	net.Conn
	watch *stall.Watch
}

func (c watchedConn) Read(p []byte) (int, error) { return c.watch.Read(c.Conn, p) }

func (c *Client) dial(dialer *net.Dialer, address string, onClose func()) (net.Conn, error) {
	dialled, err := dialer.DialContext(c.lifetime, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn := Tap(dialled.(*net.TCPConn))
	stop := context.AfterFunc(c.lifetime, func() { conn.Close() })
	return impatientConn{conn, func() { stop(); onClose() }}, nil
}

// impatientConn gives up on a silent daemon. The library's own deadline
// covers a whole block, and not the handshake.
type impatientConn struct {
	net.Conn
	onClose func()
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(silence))
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(silence))
	return c.Conn.Write(p)
}

func (c impatientConn) Close() error {
	c.onClose()
	return c.Conn.Close()
}
