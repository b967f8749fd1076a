package plugins

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// scratchFolder is a temporary folder that cannot outlive the host.
type scratchFolder struct {
	path     string
	watchdog *exec.Cmd
	lifeline io.Closer
}

func newScratchFolder() (*scratchFolder, error) {
	path, err := os.MkdirTemp("", "rundata-policy")
	if err != nil {
		return nil, err
	}
	watchdog, lifeline, err := startWatchdog(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return &scratchFolder{path, watchdog, lifeline}, nil
}

func (f *scratchFolder) write(name string, text []byte) error {
	path := filepath.Join(f.path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

func (f *scratchFolder) remove() {
	_ = f.lifeline.Close()
	_ = f.watchdog.Wait()
}

// writeExecutable holds off forks, since Linux will not run a file that a child still has open for writing.
func writeExecutable(path string, program []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, program, 0o700); err != nil {
		return fmt.Errorf("copy the program: %w", err)
	}
	return nil
}
