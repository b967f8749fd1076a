//go:build linux

// Package edgeagent is the program that runs in every container, the master's
// too: it shapes the link, runs tasks on paced slots and validates kept blocks.
//
// An agent serves one host process over its standard streams and ends with it,
// so a killed run leaves no task behind. The methods of [Agent] are documented
// on [api.Client]; the heart of it is [Agent.Run].
package edgeagent

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/rpc"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/keep"
	"rundata/edgeagent/link"
	"rundata/edgeagent/store"
	"rundata/topologies"
)

const (
	claimFile = "/run/claim"
	readyFile = "/run/ready"
)

// Agent is one node.
type Agent struct {
	self  api.Peer
	peers []api.Peer
	hdfs  *store.Pool
	claim *os.File
	link  link.Shaper
	// incoming holds a file for each upload that the host is sending.
	incoming sync.Map
	// aborts and unsavedCounts are by task.
	aborts, unsavedCounts sync.Map
	// endWatch stops the sampling of the link and returns its result.
	endWatch func() (link.Report, error)

	mu       sync.Mutex
	prepared api.Slots
	slots    []*slot
	keeper   *keep.Store
	kept     map[int]keptBlock // by task
}

// Serve answers calls until in ends. It does not wait for calls under way.
func Serve(in io.Reader, out io.Writer) error {
	agent := &Agent{}
	peers, err := hadoop.Peers()
	if err == nil && peers != nil {
		err = agent.join(peers)
	}
	if err != nil {
		return err
	}
	server := rpc.NewServer()
	if err := server.RegisterName(api.Service, agent); err != nil {
		return err
	}
	calls, relay := io.Pipe()
	go server.ServeConn(struct {
		io.ReadCloser
		io.Writer
	}{calls, out})
	_, err = io.Copy(relay, in)
	if _, changed := agent.link.Changed(); changed { // a run that was cut short may have left it paused
		err = errors.Join(err, agent.link.Resume())
	}
	return err
}

// join finds this node among its peers.
func (a *Agent) join(peers []api.Peer) error {
	name, err := os.Hostname()
	if err != nil {
		return err
	}
	self := slices.IndexFunc(peers, func(p api.Peer) bool { return p.Name == name })
	if self < 0 {
		return fmt.Errorf("%s is not one of the cluster's nodes", name)
	}
	a.self, a.peers = peers[self], peers
	a.hdfs = &store.Pool{NameNode: onPort(peers[topologies.Master], hadoop.NameNodePort), Self: a.self.Address}
	return nil
}

func onPort(peer api.Peer, port int) string {
	return net.JoinHostPort(peer.Address, strconv.Itoa(port))
}

// nameOf returns the name of the node at an address, or "".
func (a *Agent) nameOf(address string) string {
	for _, peer := range a.peers {
		if peer.Address == address {
			return peer.Name
		}
	}
	return ""
}

// Claim locks a file, which the kernel unlocks however this process ends.
func (a *Agent) Claim(_ api.Nothing, claimed *bool) (err error) {
	if a.claim == nil {
		if a.claim, err = os.Create(claimFile); err != nil {
			return err
		}
	}
	err = unix.Flock(int(a.claim.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil
	}
	*claimed = true
	return err
}

// Ping answers.
func (a *Agent) Ping(api.Nothing, *api.Nothing) error { return nil }

// MarkReady records that the cluster came up in full.
func (a *Agent) MarkReady(api.Nothing, *api.Nothing) error {
	return os.WriteFile(readyFile, nil, 0o644)
}

// Status reads the link and tries the DataNode.
func (a *Agent) Status(_ api.Nothing, status *api.Status) error {
	state, err := link.Read()
	if err != nil {
		return err
	}
	*status = api.Status{Up: state.Up, Down: state.Down, Sent: state.Sent, Received: state.Received, Drops: state.Drops}
	cgroup := os.DirFS("/sys/fs/cgroup")
	status.CPUQuota, status.MemoryLimit = cgroupLimits(cgroup)
	status.Throttled = throttled(cgroup)
	_, err = os.Stat(readyFile)
	status.Ready = err == nil
	if conn, err := net.DialTimeout("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(hadoop.DataNodePort)), time.Second); err == nil {
		status.DataNode = true
		conn.Close()
	}
	return nil
}
