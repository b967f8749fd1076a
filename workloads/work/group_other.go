//go:build !unix

package work

import "os/exec"

// Commands run only in containers; this lets the simulator build anywhere.
func killAsGroup(*exec.Cmd) {}
