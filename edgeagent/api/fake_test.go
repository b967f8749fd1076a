package api

import (
	"errors"
	"net"
	"net/rpc"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// How long the fake agent takes to run a task, to stop one, and to take in a piece of a block.
const (
	taskTime  = 10 * Silence
	stopTime  = time.Second
	pieceTime = time.Second
)

// fakeAgent is the far end of a [Client]. Of the tests' files, only this one knows the protocol.
type fakeAgent struct {
	stream net.Conn
	frozen atomic.Bool
	aborts sync.Map // a channel for each task under way

	mu           sync.Mutex
	uploads      map[int64][]byte
	blocks       map[string][]byte
	largestPiece int
}

func connect(t *testing.T) (*Client, *fakeAgent) {
	t.Helper()
	near, far := net.Pipe()
	agent := &fakeAgent{stream: far, uploads: map[int64][]byte{}, blocks: map[string][]byte{}}
	server := rpc.NewServer()
	require.NoError(t, server.RegisterName(Service, agent))
	go server.ServeConn(muted{far, &agent.frozen})
	client := NewClient("edge1", near)
	t.Cleanup(func() {
		client.Close()
		time.Sleep(taskTime) // for the agent's calls to end
	})
	return client, agent
}

func (a *fakeAgent) die()    { a.stream.Close() }
func (a *fakeAgent) freeze() { a.frozen.Store(true) }

// muted loses what is written while it is on.
type muted struct {
	net.Conn
	on *atomic.Bool
}

func (m muted) Write(p []byte) (int, error) {
	if m.on.Load() {
		return len(p), nil
	}
	return m.Conn.Write(p)
}

func (a *fakeAgent) Ping(Nothing, *Nothing) error { return nil }

// Run gives the task's ID back as its RemoteBytes.
func (a *fakeAgent) Run(task Task, result *TaskResult) error {
	aborted := make(chan struct{})
	a.aborts.Store(task.ID, aborted)
	defer a.aborts.Delete(task.ID)
	select {
	case <-time.After(taskTime):
		result.RemoteBytes = int64(task.ID)
	case <-aborted:
		time.Sleep(stopTime)
		result.Error = "aborted"
	}
	return nil
}

func (a *fakeAgent) Abort(task int, _ *Nothing) error {
	if aborted, ok := a.aborts.LoadAndDelete(task); ok {
		close(aborted.(chan struct{}))
	}
	return nil
}

func (a *fakeAgent) Receive(piece Piece, _ *Nothing) error {
	a.mu.Lock()
	a.uploads[piece.Upload] = append(a.uploads[piece.Upload], piece.Data...)
	a.largestPiece = max(a.largestPiece, len(piece.Data))
	a.mu.Unlock()
	time.Sleep(pieceTime)
	return nil
}

func (a *fakeAgent) Discard(upload int64, _ *Nothing) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.uploads, upload)
	return nil
}

func (a *fakeAgent) Put(upload Upload, _ *Nothing) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	data, ok := a.uploads[upload.ID]
	if !ok {
		return errors.New("a block cannot be empty")
	}
	delete(a.uploads, upload.ID)
	a.blocks[upload.Path] = data
	return nil
}
