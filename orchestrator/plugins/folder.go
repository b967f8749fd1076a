package plugins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// buildGo always builds, because only the go command knows what is stale.
func (s Spec) buildGo(ctx context.Context) (string, error) {
	program := filepath.Join(s.path, ".build", "policy")
	return program, s.runTool(ctx, "go build", "go", "build", "-buildvcs=false", "-o", program, ".")
}

// buildPython keeps the folder's virtual environment in step with its requirements, and returns its interpreter.
func (s Spec) buildPython(ctx context.Context) (string, error) {
	venv := filepath.Join(s.path, ".venv")
	python, stamp := filepath.Join(venv, "bin", "python"), filepath.Join(venv, "installed-requirements.txt")

	wanted, err := os.ReadFile(filepath.Join(s.path, "requirements.txt"))
	if err != nil {
		return "", &Error{Policy: s.Text, Cause: err}
	}
	if installed, err := os.ReadFile(stamp); err != nil || !bytes.Equal(installed, wanted) || !exists(python) {
		if s.Stderr != nil {
			fmt.Fprintf(s.Stderr, "policy %s: installing requirements.txt into .venv\n", s.Text)
		}
		if !exists(python) || !exists(filepath.Join(venv, "bin", "pip")) {
			if err := s.runTool(ctx, "python3 -m venv", "python3", "-m", "venv", venv); err != nil {
				return "", err
			}
		}
		install := []string{"-m", "pip", "install", "--quiet", "-r", "requirements.txt"}
		if err := s.runTool(ctx, "pip install", python, install...); err != nil {
			return "", err
		}
		if err := os.WriteFile(stamp, wanted, 0o644); err != nil {
			return "", &Error{Policy: s.Text, Cause: err}
		}
	}
	return python, nil
}

// runTool runs one step of a build in the policy's folder.
func (s Spec) runTool(ctx context.Context, step, program string, args ...string) error {
	scratch, err := os.MkdirTemp("", "policy-build")
	if err != nil {
		return fmt.Errorf("build policy %s: %w", s.Text, err)
	}
	defer os.RemoveAll(scratch)

	var output tail
	cmd := exec.Command(program, args...)
	cmd.Dir = s.path
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = exitGrace
	cmd.Env = append(cmd.Environ(), "TMPDIR="+scratch)
	tool, err := startChild(cmd, scratch)
	if err == nil {
		defer context.AfterFunc(ctx, tool.kill)()
		<-tool.exited
		err = tool.err
	}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("build policy %s: %w", s.Text, context.Cause(ctx))
	case err != nil:
		return &Error{Policy: s.Text, Cause: fmt.Errorf("%s: %w", step, err), Stderr: output.String()}
	}
	return nil
}

// LockFolder makes commands that share a policy's folder build or update it one at a time.
func LockFolder(ctx context.Context, path string) (io.Closer, error) {
	// The lock is on the folder itself, which leaves no file behind.
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	// Any other error is a file system without locks, or one that the work itself will meet.
	if locked, _ := lock.TryLockContext(ctx, 20*time.Millisecond); !locked && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return lock, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
