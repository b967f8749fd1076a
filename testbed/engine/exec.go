package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"
)

// killed is the exit status of a process that got SIGKILL.
const killed = 128 + 9

func (e *Engine) attach(ctx context.Context, id string, command []string) (string, types.HijackedResponse, error) {
	defer e.takeTurn(ctx)()
	options := container.ExecOptions{Cmd: command, AttachStdin: true, AttachStdout: true, AttachStderr: true}
	exec, err := e.api.ContainerExecCreate(ctx, id, options)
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
	status, err := e.exitStatus(ctx, exec)
	if err != nil {
		return 0, fmt.Errorf("wait for %s: %w", command[0], err)
	}
	return status, nil
}

func (e *Engine) exitStatus(ctx context.Context, exec string) (int, error) {
	for {
		state, err := e.api.ContainerExecInspect(ctx, exec)
		if err != nil || !state.Running {
			return state.ExitCode, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Dial starts a command in a container and returns its standard input and
// output. If the command ends, reads fail with the start of its standard error.
func (e *Engine) Dial(ctx context.Context, id string, command []string) (io.ReadWriteCloser, error) {
	exec, streams, err := e.attach(ctx, id, command)
	if err != nil {
		return nil, err
	}
	output, sink := io.Pipe()
	go func() {
		var stderr bytes.Buffer
		_, _ = stdcopy.StdCopy(sink, &stderr, streams.Reader) // however it ends, the command is gone
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		if status, _ := e.exitStatus(ctx, exec); status == killed {
			sink.CloseWithError(errors.New("it was killed: its container was removed, or reached its memory limit"))
		} else {
			sink.CloseWithError(fmt.Errorf("it ended, saying %q", stderr.Bytes()[:min(stderr.Len(), 1000)]))
		}
	}()
	return commandStream{output: output, input: streams.Conn}, nil
}

// commandStream is a command's standard output and input.
type commandStream struct {
	output io.ReadCloser
	input  io.WriteCloser
}

func (s commandStream) Read(p []byte) (int, error)  { return s.output.Read(p) }
func (s commandStream) Write(p []byte) (int, error) { return s.input.Write(p) }

// Close ends a Read that is under way, without waiting for the command to exit.
func (s commandStream) Close() error { return errors.Join(s.output.Close(), s.input.Close()) }
