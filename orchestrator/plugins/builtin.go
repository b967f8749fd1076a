package plugins

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"

	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/policy"
)

// childFlag looks like a flag so that a program that forgets ServeIfChild
// refuses it, instead of starting children of its own.
const childFlag = "--serve-builtin-policy="

// ServeIfChild serves a built-in policy and exits, if this process was started
// to be one. Call it first in main, and in the TestMain of tests that start policies.
func ServeIfChild() {
	if len(os.Args) != 2 {
		return
	}
	name, isChild := strings.CutPrefix(os.Args[1], childFlag)
	if builtin, found := policies.Find(name); isChild && found && builtin.New != nil {
		// Calls come one at a time, and waking a second thread for each costs more than most decisions.
		runtime.GOMAXPROCS(1)
		// A policy keeps a few megabytes and drops as much every few calls.
		debug.SetGCPercent(400)
		policy.Serve(builtin.New)
		os.Exit(0)
	}
}

func builtinCommand(name string) (*exec.Cmd, error) {
	program, err := thisProgram()
	if err != nil {
		return nil, fmt.Errorf("start policy %s: %w", name, err)
	}
	return &exec.Cmd{Path: program, Args: []string{os.Args[0], childFlag + name}}, nil
}
