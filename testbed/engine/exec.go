package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

func (e *Engine) attach(ctx context.Context, id string, command []string) (string, types.HijackedResponse, error) {
	exec, err := e.api.ContainerExecCreate(ctx, id, container.ExecOptions{Cmd: command, AttachStdin: true, AttachStdout: true, AttachStderr: true})
	if err != nil {
		return "", types.HijackedResponse{}, fmt.Errorf("start %s: %w", command[0], err)
	}
	streams, err := e.api.ContainerExecAttach(ctx, exec.ID, container.ExecAttachOptions{})
	if err != nil {
		return "", types.HijackedResponse{}, fmt.Errorf("start %s: %w", command[0], err)
	}
	return exec.ID, streams, nil
}

// Exec runs a command in a container and returns its exit status.
func (e *Engine) Exec(ctx context.Context, id string, command []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	exec, streams, err := e.attach(ctx, id, command)
	if err != nil {
		return 0, err
	}
	defer streams.Close()
	defer context.AfterFunc(ctx, streams.Close)()
	go func() {
		_, _ = io.Copy(streams.Conn, stdin) // the command need not read it all
		_ = streams.CloseWrite()
	}()
	if _, err := stdcopy.StdCopy(stdout, stderr, streams.Reader); err != nil && ctx.Err() == nil {
		return 0, fmt.Errorf("read the output of %s: %w", command[0], err)
	}
	for {
		state, err := e.api.ContainerExecInspect(ctx, exec)
		if err != nil {
			return 0, fmt.Errorf("wait for %s: %w", command[0], err)
		}
		if !state.Running {
			return state.ExitCode, nil
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Dial starts a command in a container and returns its standard input and
// output. If the command ends, reads fail with the start of its standard error.
func (e *Engine) Dial(ctx context.Context, id string, command []string) (io.ReadWriteCloser, error) {
	_, streams, err := e.attach(ctx, id, command)
	if err != nil {
		return nil, err
	}
	output, sink := io.Pipe()
	go func() {
		var stderr bytes.Buffer
		_, _ = stdcopy.StdCopy(sink, &stderr, streams.Reader) // however it ends, the command is gone
		sink.CloseWithError(fmt.Errorf("%s ended: %q", command[0], stderr.Bytes()[:min(stderr.Len(), 1000)]))
	}()
	return struct {
		io.Reader
		io.WriteCloser
	}{output, streams.Conn}, nil
}
