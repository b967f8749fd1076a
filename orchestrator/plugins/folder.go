package plugins

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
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
		if err := s.runTool(ctx, "pip install", python, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"); err != nil {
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
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.path, &output, &output, exitGrace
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

// lockFolder makes runs that share a folder build it one at a time. Closing the file unlocks it.
func lockFolder(ctx context.Context, path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for lockedByAnother(folder) {
		select {
		case <-ctx.Done():
			return nil, errors.Join(context.Cause(ctx), folder.Close())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return folder, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
