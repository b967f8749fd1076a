//go:build linux

// Command rundata-agent runs inside the testbed's containers. rundata starts it
// there and talks to it over its standard streams.
package main

import (
	"fmt"
	"os"

	"rundata/edgeagent"
	"rundata/edgeagent/api"
)

func main() {
	// The argument keeps a curious user from shaping their own machine's link.
	if len(os.Args) != 2 || os.Args[1] != api.Command {
		fmt.Fprintln(os.Stderr, "rundata-agent is started by rundata, inside the testbed's containers")
		os.Exit(2)
	}
	if err := edgeagent.Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "rundata-agent:", err)
		os.Exit(1)
	}
}
