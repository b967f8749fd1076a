//go:build linux

package edgeagent

import (
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const portLockFile = "/dev/shm/port"

// takePort listens at the node's one address for outputs. An agent that froze,
// and was given up for this one, still has that address, and is ended.
func (a *Agent) takePort(address string) (_ net.Listener, err error) {
	if a.portLock == nil {
		if a.portLock, err = os.Create(portLockFile); err != nil {
			return nil, err
		}
	}
	// This kind of lock tells who holds it, and goes with that process.
	holder := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(a.portLock.Fd(), unix.F_GETLK, &holder); err != nil {
		return nil, err
	}
	if holder.Type != unix.F_UNLCK && holder.Pid > 0 {
		_ = unix.Kill(int(holder.Pid), unix.SIGKILL) // it may have ended since
	}

	const patience = 5 * time.Second
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if err = unix.FcntlFlock(a.portLock.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); !errors.Is(err, unix.EADDRINUSE) {
			return listener, err
		}
	}
	return nil, fmt.Errorf("another process still has the port after %v: %w", patience, err)
}
