//go:build linux

package edgeagent

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"time"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/link"
	"rundata/edgeagent/store"
)

const (
	bootTimeout = 10 * time.Minute
	// A cold DataNode is slow, which would count against whichever policy ran
	// first. These many reads and moves get its code, and the NameNode's, compiled.
	warmUpBytes = 640 << 10
	warmUpReads = 64
	warmUpMoves = 2
)

// Boot starts the daemons and warms them.
func (a *Agent) Boot(boot api.Boot, _ *api.Nothing) error {
	if err := a.join(boot.Peers); err != nil {
		return err
	}
	if err := link.TuneTCP(boot.FreeWindows); err != nil {
		return err
	}
	if err := hadoop.Introduce(a.peers); err != nil {
		return fmt.Errorf("write the list of nodes: %w", err)
	}
	return a.startDaemons(bootTimeout)
}

// startDaemons starts those that are not running, and leaves a file at warmUpPath.
func (a *Agent) startDaemons(timeout time.Duration) error {
	cold, exited, err := hadoop.Start(a.self, a.peers)
	if err != nil {
		return err
	}
	// A local write succeeds once the DataNode has registered and sent its first heartbeat.
	path, data := a.warmUpPath(), make([]byte, warmUpBytes)
	for deadline := time.Now().Add(timeout); ; {
		err := a.hdfs.With(context.Background(), func(c *store.Client) error { return c.Put(path, bytes.NewReader(data), warmUpBytes) })
		if err == nil {
			break
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("HDFS is not up after %v: %w", timeout, err)
		}
		select {
		case err := <-exited:
			return err
		case <-time.After(400 * time.Millisecond):
		}
	}
	if !cold {
		return nil
	}
	// One connection with the master must have closed for TuneTCP to hold.
	first, err := net.Dial("tcp", a.hdfs.NameNode)
	if err != nil {
		return err
	}
	first.Close()
	return a.hdfs.With(context.Background(), func(c *store.Client) error { return warmUp(c, path, data) })
}

func (a *Agent) warmUpPath() string { return api.WarmUpFolder + "/" + a.self.Name }

func warmUp(c *store.Client, path string, data []byte) error {
	for range warmUpReads {
		reader, err := c.Open(path)
		if err == nil {
			err = reader.ReadBatch(data)
		}
		if err != nil {
			return fmt.Errorf("warm up the DataNode: %w", err)
		}
	}
	for range warmUpMoves {
		if _, err := c.Adopt(path, bytes.NewReader(data), warmUpBytes); err != nil {
			return fmt.Errorf("warm up the DataNode: %w", err)
		}
	}
	return nil
}
