//go:build unix

package plugins

import (
	"errors"
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

// readNow reads from a pipe that os.Pipe has made non-blocking.
func readNow(fd uintptr, buffer []byte) (int, error) { return syscall.Read(int(fd), buffer) }

// lockedByAnother tries to lock the file until it is closed. On a file system
// that has no locks, nobody holds one.
func lockedByAnother(file *os.File) bool {
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
