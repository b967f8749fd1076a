// Package store keeps blocks in HDFS, each as one file with one replica.
//
// A [Client] reads a block from wherever it is ([Client.Open]) and writes only
// to its own node's DataNode ([Client.Put], [Client.Adopt]).
package store

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// silence is how long a daemon may say nothing before a call fails.
const silence = 60 * time.Second

// Client is one connection to the NameNode, for one goroutine at a time.
type Client struct {
	hdfs *hdfs.Client
	self string // this node's address

	localOnly bool   // refuse other nodes' DataNodes
	dialled   string // the address of the last DataNode
	conns     []net.Conn
}

// Pool lends clients. The library sends one client's NameNode calls one at a
// time, so each slot needs its own.
type Pool struct {
	// NameNode is a host and port, and Self the address of this node.
	NameNode, Self string

	mu   sync.Mutex
	idle []*Client
}

// With runs use with a client of its own.
func (p *Pool) With(use func(*Client) error) error {
	client, err := p.take()
	if err != nil {
		return err
	}
	err = use(client)
	client.hangUp()
	if err != nil {
		client.hdfs.Close() // after a network error it would fail every call for 5 s
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, client)
	return nil
}

// Fill connects until n clients are idle.
func (p *Pool) Fill(n int) error {
	if n == 0 {
		return nil
	}
	return p.With(func(*Client) error { return p.Fill(n - 1) })
}

func (p *Pool) take() (*Client, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		client := p.idle[last]
		p.idle = p.idle[:last]
		return client, nil
	}
	p.mu.Unlock()
	return connect(p.NameNode, p.Self)
}

func connect(nameNode, self string) (*Client, error) {
	c := &Client{self: self}
	var err error
	c.hdfs, err = hdfs.NewClient(hdfs.ClientOptions{
		Addresses:            []string{nameNode},
		User:                 "root",
		NamenodeReadTimeout:  silence,
		NamenodeWriteTimeout: silence,
		DatanodeDialFunc:     c.dialDataNode,
	})
	if err != nil {
		return nil, fmt.Errorf("connect to the NameNode: %w", err)
	}
	if _, err := c.hdfs.ServerDefaults(); err != nil { // or the first read would ask
		c.hdfs.Close()
		return nil, fmt.Errorf("connect to the NameNode: %w", err)
	}
	return c, nil
}

// dialDataNode sees where bytes really go. HDFS quietly sends a write to
// another node when the local one is full or not yet registered.
func (c *Client) dialDataNode(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if c.localOnly && host != c.self {
		return nil, fmt.Errorf("the NameNode chose the DataNode at %s: this node's is down or full", host)
	}
	conn, err := (&net.Dialer{Timeout: silence}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	c.dialled = host
	c.conns = append(c.conns, conn)
	return impatientConn{conn}, nil
}

// hangUp closes the DataNode connections, which the library leaks on errors.
func (c *Client) hangUp() {
	for _, conn := range c.conns {
		conn.Close()
	}
	c.conns = c.conns[:0]
}

// impatientConn gives up on a silent DataNode. The library's own deadline
// covers a whole block, and not the handshake.
type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(silence))
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(silence))
	return c.Conn.Write(p)
}
