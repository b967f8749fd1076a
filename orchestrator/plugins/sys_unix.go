//go:build unix

package plugins

import "syscall"

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

// readNow reads from a pipe that os.Pipe has made non-blocking.
func readNow(fd uintptr, buffer []byte) (int, error) { return syscall.Read(int(fd), buffer) }
