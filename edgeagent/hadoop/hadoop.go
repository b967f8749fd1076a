//go:build linux

// Package hadoop starts a container's HDFS daemons. Their settings are part of
// the image; [Start] adds who is where.
package hadoop

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"rundata/edgeagent/api"
	"rundata/topologies"
)

// The ports of the image's settings.
const (
	NameNodePort = 8020
	WebPort      = 9870
	DataNodePort = 9866
)

const (
	// nameNodeHost is what the image's settings call the master. No node's name has a dot.
	nameNodeHost = "namenode.rundata"
	peersFile    = "/etc/hadoop/peers.json"
	racksFile    = "/etc/hadoop/racks"
)

// Start introduces the cluster's nodes and starts this one's daemons, which
// outlive the agent. The channel reports a daemon that exits.
func Start(self api.Peer, peers []api.Peer) (<-chan error, error) {
	if err := introduce(peers); err != nil {
		return nil, fmt.Errorf("write the list of nodes: %w", err)
	}
	daemons := []string{"datanode"}
	if self == peers[topologies.Master] {
		daemons = append(daemons, "namenode")
	}
	exited := make(chan error, len(daemons))
	for _, daemon := range daemons {
		if err := launch(daemon, exited); err != nil {
			return nil, fmt.Errorf("start the %s: %w", daemon, err)
		}
	}
	return exited, nil
}

// Peers returns the nodes that Start was given, or none if it has not run.
func Peers() ([]api.Peer, error) {
	text, err := os.ReadFile(peersFile)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var peers []api.Peer
	return peers, json.Unmarshal(text, &peers)
}

func introduce(peers []api.Peer) error {
	var hosts, racks strings.Builder
	// Without a name for 0.0.0.0, the NameNode waits 20 s for a DNS server.
	hosts.WriteString("127.0.0.1 localhost\n0.0.0.0 any.rundata\n")
	for _, peer := range peers {
		fmt.Fprintf(&hosts, "%s %s\n", peer.Address, peer.Name)
		fmt.Fprintf(&racks, "%s /%s\n", peer.Address, peer.Rack)
	}
	fmt.Fprintf(&hosts, "%s %s\n", peers[topologies.Master].Address, nameNodeHost)
	list, err := json.Marshal(peers)
	return errors.Join(err,
		os.WriteFile("/etc/hosts", []byte(hosts.String()), 0o644),
		os.WriteFile(racksFile, []byte(racks.String()), 0o644),
		os.WriteFile(peersFile, list, 0o644))
}

func launch(daemon string, exited chan<- error) error {
	log, err := os.OpenFile("/var/log/"+daemon+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command("hdfs", daemon)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // any exit is a failure
		text, _ := os.ReadFile(log.Name())
		exited <- fmt.Errorf("the %s ended (%s); its log ends:\n%s", daemon, cmd.ProcessState, text[max(0, len(text)-2000):])
	}()
	return nil
}
