package pluginhost

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// buildGo builds at every start, because only the go command knows what is stale.
func (s Spec) buildGo(ctx context.Context) (*exec.Cmd, error) {
	program := filepath.Join(s.path, ".build", "policy")
	if err := s.runTool(ctx, "go build", "go", "build", "-buildvcs=false", "-o", program, "."); err != nil {
		return nil, err
	}
	return exec.Command(program), nil
}

// buildPython keeps the folder's virtual environment in step with its requirements.
func (s Spec) buildPython(ctx context.Context) (*exec.Cmd, error) {
	venv := filepath.Join(s.path, ".venv")
	python, stamp := filepath.Join(venv, "bin", "python"), filepath.Join(venv, "installed-requirements.txt")

	wanted, err := os.ReadFile(filepath.Join(s.path, "requirements.txt"))
	if err != nil {
		return nil, &Error{Policy: s.Text, Cause: err}
	}
	if installed, err := os.ReadFile(stamp); err != nil || !bytes.Equal(installed, wanted) || !exists(python) {
		if s.Stderr != nil {
			fmt.Fprintf(s.Stderr, "policy %s: installing requirements.txt into .venv\n", s.Text)
		}
		if !exists(python) || !exists(filepath.Join(venv, "bin", "pip")) {
			if err := s.runTool(ctx, "python3 -m venv", "python3", "-m", "venv", venv); err != nil {
				return nil, err
			}
		}
		if err := s.runTool(ctx, "pip install", python, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"); err != nil {
			return nil, err
		}
		if err := os.WriteFile(stamp, wanted, 0o644); err != nil {
			return nil, &Error{Policy: s.Text, Cause: err}
		}
	}
	// -B, because cached bytecode hides an edit that keeps a file's size and second.
	return exec.Command(python, "-B", "-u", filepath.Join(s.path, "main.py")), nil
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

// Sources lists the files that make up a user's policy. A built-in has none.
func (s Spec) Sources() (files []string, err error) {
	switch s.kind {
	case builtIn:
		return nil, nil
	case executable:
		return []string{s.path}, nil
	}
	// A trailing separator follows a link to the folder.
	root := s.path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && entry.Name()[0] == '.':
			return filepath.SkipDir
		case !entry.IsDir() && sourceName.MatchString(entry.Name()):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

var sourceName = regexp.MustCompile(`^([^.].*\.(go|py)|go\.mod|requirements\.txt)$`)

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
