package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"
)

// How long the fake agent takes to run a task, to stop one, and to take in a piece of a block.
const (
	taskTime  = 10 * Silence
	stopTime  = time.Second
	pieceTime = time.Second
)

// fakeAgent is the far end of a [Client], behind the real [Serve].
type fakeAgent struct {
	UnimplementedAgentServer
	stream     *faultyStream
	runStreams atomic.Int32

	mu           sync.Mutex
	stored       map[string][]byte // blocks by path, and files by name
	largestPiece int
}

func connect(t *testing.T) (*Client, *fakeAgent) {
	t.Helper()
	near, far := net.Pipe()
	agent := &fakeAgent{stream: &faultyStream{Conn: far}, stored: map[string][]byte{}}
	served := make(chan error)
	go func() { served <- Serve(agent, agent.stream) }()
	client, err := NewClient("edge1", near)
	require.NoError(t, err)
	t.Cleanup(func() {
		client.Close()
		if err := <-served; !errors.Is(err, io.ErrClosedPipe) { // which is how die ends it
			assert.NoError(t, err)
		}
		time.Sleep(taskTime) // for the agent's calls to end
	})
	return client, agent
}

func (a *fakeAgent) die()    { a.stream.Close() }
func (a *fakeAgent) freeze() { a.stream.frozen.Store(true) }

// faultyStream loses what is written while it is frozen.
type faultyStream struct {
	net.Conn
	frozen atomic.Bool
}

func (s *faultyStream) Write(p []byte) (int, error) {
	if s.frozen.Load() {
		return len(p), nil
	}
	return s.Conn.Write(p)
}

func (a *fakeAgent) ReadStatus(context.Context, *emptypb.Empty) (*Status, error) {
	return &Status{Ready: true}, nil
}

// Run gives the task's ID back as its RemoteBytes.
func (a *fakeAgent) Run(stream Agent_RunServer) error {
	a.runStreams.Add(1)
	return ServeStoppable(stream, func(ctx context.Context, task *Task) (*TaskResult, error) {
		if task.Slot < 0 {
			return nil, fmt.Errorf("slot %d does not exist", task.Slot)
		}
		select {
		case <-time.After(taskTime):
			return &TaskResult{RemoteBytes: task.Id}, nil
		case <-ctx.Done():
			time.Sleep(stopTime)
			return &TaskResult{Error: context.Cause(ctx).Error()}, nil
		}
	})
}

func (a *fakeAgent) store(name string, data []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stored[name] = append(a.stored[name], data...)
}

func (a *fakeAgent) Put(stream Agent_PutServer) error {
	var path string
	var block []byte
	err := ReceiveAll(stream.Recv, func(piece *BlockPiece) error {
		if piece.Path == "/full" {
			return errors.New("no space left")
		}
		path = piece.Path
		block = append(block, piece.Data...)
		a.mu.Lock()
		a.largestPiece = max(a.largestPiece, len(piece.Data))
		a.mu.Unlock()
		time.Sleep(pieceTime)
		return nil
	})
	if err != nil {
		return err
	}
	a.store(path, block)
	return stream.SendAndClose(&emptypb.Empty{})
}

func (a *fakeAgent) Install(stream Agent_InstallServer) error {
	err := ReceiveAll(stream.Recv, func(piece *File) error {
		a.store(string(piece.Name), piece.Data)
		return nil
	})
	return errors.Join(err, stream.SendAndClose(&emptypb.Empty{}))
}

// TakeCounts gives as many bytes of noise as the task's ID says.
func (a *fakeAgent) TakeCounts(task *TaskRef, stream Agent_TakeCountsServer) error {
	for data := range slices.Chunk(noise(int(task.Id)), PieceSize) {
		if err := stream.Send(&CountsPiece{Data: data}); err != nil {
			return err
		}
	}
	return nil
}
