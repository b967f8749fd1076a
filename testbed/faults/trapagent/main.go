//go:build linux

// Command trapagent is rundata-agent as the fault tests run it, with traps on its
// HDFS connections and a disk that can be filled. It is never installed.
//
// With [api.Command] it is the agent. "control" joins its standard streams to that agent's [Node].
package main

import (
	"errors"
	"io"
	"log"
	"net"
	"net/rpc"
	"os"

	"rundata/edgeagent"
	"rundata/edgeagent/api"
	"rundata/edgeagent/store"
)

const controlSocket = "@control"

func main() {
	commands := map[string]func() error{api.Command: serve, "control": control}
	if len(os.Args) != 2 || commands[os.Args[1]] == nil {
		log.Fatal("trapagent is started by the fault tests, inside their containers")
	}
	if err := commands[os.Args[1]](); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	// The container that tries the kernel has no network, no HDFS to set traps on, and two agents.
	if _, err := net.InterfaceByName("eth0"); err != nil {
		return edgeagent.Serve(os.Stdin, os.Stdout)
	}
	node := &Node{}
	store.Tap = node.tap
	listener, err := net.Listen("unix", controlSocket)
	if err := errors.Join(err, useSmallDisk(), rpc.Register(node)); err != nil {
		return err
	}
	go rpc.Accept(listener)
	return edgeagent.Serve(os.Stdin, os.Stdout)
}

func control() error {
	conn, err := net.Dial("unix", controlSocket)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		conn.Close()
	}()
	_, err = io.Copy(os.Stdout, conn)
	return err
}
