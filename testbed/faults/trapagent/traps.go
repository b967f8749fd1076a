//go:build linux

package main

import (
	"bufio"
	"bytes"
	"net"
	"sync"

	"rundata/edgeagent/hadoop"
	"rundata/testbed/faults/trap"
)

// largestHeader tells a packet's data from its header and checksums, by the length of a read or write.
const largestHeader = 1024

// Node takes the tests' calls.
type Node struct {
	mu     sync.Mutex
	traps  []*setTrap
	armed  *setTrap
	marked *byte
}

type setTrap struct {
	trap.Trap
	sprung, released chan struct{}
}

// Set arms a trap. It catches whichever move comes first, so all but one must be held or over.
func (n *Node) Set(t trap.Trap, id *int) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.armed = &setTrap{t, make(chan struct{}), make(chan struct{})}
	*id, n.traps = len(n.traps), append(n.traps, n.armed)
	return nil
}

// Await returns once a trap has sprung.
func (n *Node) Await(id int, _ *trap.Nothing) error { //nolint:unparam // net/rpc wants an error
	<-n.trap(id).sprung
	return nil
}

// Release lets go of what a trap holds.
func (n *Node) Release(id int, _ *trap.Nothing) error { //nolint:unparam // net/rpc wants an error
	close(n.trap(id).released)
	return nil
}

func (n *Node) trap(id int) *setTrap {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.traps[id]
}

// take disarms and returns the armed trap, if it matches.
func (n *Node) take(matches func(*setTrap) bool) (t *setTrap) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.armed != nil && matches(n.armed) {
		t, n.armed = n.armed, nil
	}
	return t
}

func (n *Node) tap(tcp *net.TCPConn) net.Conn {
	closed := make(chan struct{})
	conn := tapped{tcp, n, closed, sync.OnceFunc(func() { close(closed) })}
	if tcp.RemoteAddr().(*net.TCPAddr).Port == hadoop.NameNodePort {
		return &nameNodeConn{tapped: conn, answers: bufio.NewReader(tcp)}
	}
	// Or the rest of a small block would be here already, out of a death's reach.
	_ = tcp.SetReadBuffer(32 << 10)
	return &dataNodeConn{tapped: conn}
}

type tapped struct {
	net.Conn
	node       *Node
	closed     chan struct{}
	markClosed func()
}

func (c tapped) Close() error {
	defer c.markClosed()
	return c.Conn.Close()
}

func (c tapped) hold(t *setTrap) {
	close(t.sprung)
	select {
	case <-t.released:
	case <-c.closed:
	}
}

type nameNodeConn struct {
	tapped
	answers  *bufio.Reader
	onAnswer *setTrap
}

func (c *nameNodeConn) Write(request []byte) (int, error) {
	t := c.node.take(func(t *setTrap) bool {
		// The method's name is the first field of a protobuf message.
		if t.Call == "" || !bytes.Contains(request, append([]byte{'\n', byte(len(t.Call))}, t.Call...)) {
			return false
		}
		t.Skip--
		return t.Skip < 0
	})
	if t != nil && t.Effect == trap.Hold {
		c.hold(t)
	} else {
		c.onAnswer = t
	}
	return c.Conn.Write(request)
}

func (c *nameNodeConn) Read(p []byte) (int, error) {
	if t := c.onAnswer; t != nil {
		c.onAnswer = nil
		if _, err := c.answers.Peek(1); err != nil {
			return 0, err
		}
		c.hold(t)
		if t.Effect == trap.LoseAnswer {
			c.answers.Reset(c.Conn)
		}
	}
	return c.answers.Read(p)
}

type dataNodeConn struct {
	tapped
	read, written int
}

func (c *dataNodeConn) Read(p []byte) (int, error) {
	t := c.node.take(func(t *setTrap) bool { return t.Read > 0 && c.read >= t.Read && len(p) > largestHeader })
	if t != nil && t.Effect == trap.Hold {
		c.hold(t)
		t = nil
	}
	n, err := c.Conn.Read(p)
	c.read += n
	if t != nil && n > 0 {
		if byteRead := &p[t.Read%n]; t.Effect == trap.Flip {
			*byteRead ^= 1
		} else {
			c.node.marked = byteRead
		}
		close(t.sprung)
	}
	return n, err
}

func (c *dataNodeConn) Write(p []byte) (int, error) {
	t := c.node.take(func(t *setTrap) bool { return t.Written > 0 && c.written+len(p) > t.Written && len(p) > largestHeader })
	before := c.written
	c.written += len(p)
	if t == nil {
		return c.Conn.Write(p)
	}
	at := max(0, t.Written-before)
	if t.Effect == trap.Flip {
		close(t.sprung)
		p = bytes.Clone(p)
		p[at] ^= 1
		return c.Conn.Write(p)
	}
	if n, err := c.Conn.Write(p[:at]); err != nil {
		return n, err
	}
	c.hold(t)
	n, err := c.Conn.Write(p[at:])
	return at + n, err
}
