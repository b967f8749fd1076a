//go:build unix

package work

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes cancelling a shell end its whole pipeline.
func killAsGroup(shell *exec.Cmd) {
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
}
