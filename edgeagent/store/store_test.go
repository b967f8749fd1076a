//go:build linux

package store

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests give the package daemons that misbehave. Packages testbed and testbed/faults give it real ones.

// listen returns a daemon that says nothing.
func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// accept returns the daemon's end of its next connection, which fails where it would hang.
func accept(t *testing.T, listener net.Listener) net.Conn {
	t.Helper()
	conn, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(silence/2)))
	return conn
}

func TestCancellingEndsACallToASilentNameNode(t *testing.T) {
	nameNode := listen(t)
	pool := &Pool{NameNode: nameNode.Addr().String()}
	ctx, cancel := context.WithCancelCause(t.Context())
	ended := make(chan error)
	go func() { ended <- pool.With(ctx, func(*Client) error { return errors.New("it has no NameNode") }) }()

	conn := accept(t, nameNode)
	_, err := conn.Read(make([]byte, 1))
	require.NoError(t, err)
	cause := errors.New("the link was cut")
	cancel(cause)
	_, err = io.Copy(io.Discard, conn)
	require.ErrorContains(t, err, "reset", "a plain close would let a call that was given up arrive later")
	assert.Equal(t, cause, <-ended)
	assert.Empty(t, pool.idle, "a client that was cut off is not lent again")
	assert.Equal(t, cause, pool.With(ctx, nil), "nothing more is begun")
}

func TestABrokenClientIsNotLentAgain(t *testing.T) {
	nameNode := listen(t)
	pool := &Pool{}
	sound, broken := pool.take(), pool.take()
	conn, err := broken.dialNameNode(t.Context(), "tcp", nameNode.Addr().String())
	require.NoError(t, err)
	require.NoError(t, conn.Close()) // as the library does when a call fails
	pool.idle = []*Client{sound, broken}
	assert.Same(t, sound, pool.take())
	assert.Empty(t, pool.idle)
}

func TestOnlyReadsMayGoToAnotherNodesDataNode(t *testing.T) {
	dataNode := listen(t)
	for _, test := range []struct {
		self            string
		writing, remote bool
	}{{"127.0.0.1", true, false}, {"127.0.0.1", false, false}, {"127.0.0.2", false, true}, {"127.0.0.2", true, true}} {
		c := (&Pool{Self: test.self}).take()
		c.localOnly = test.writing
		_, err := c.dialDataNode(t.Context(), "tcp", dataNode.Addr().String())
		if test.writing && test.remote {
			require.ErrorContains(t, err, "the NameNode chose the DataNode at 127.0.0.1")
			continue
		}
		require.NoError(t, err)
		reader := Reader{client: c}
		assert.Equal(t, "127.0.0.1", reader.Source())
		assert.Equal(t, test.remote, reader.Remote())

		c.hangUp()
		_, err = accept(t, dataNode).Read(make([]byte, 1))
		assert.ErrorIs(t, err, io.EOF)
	}
}

func TestLocateTellsALostBlockFromAFailure(t *testing.T) {
	const one = `{"names": ["192.0.2.7:9866"]}`
	located := func(blocks string) string { return `{"BlockLocations": {"BlockLocation": [` + blocks + `]}}` }
	for name, test := range map[string]struct {
		status               int
		answer, holder, fail string
	}{
		"one replica":  {200, located(one), "192.0.2.7", ""},
		"no file":      {404, `{"RemoteException": {"message": "no such file"}}`, "", ""},
		"no replica":   {200, located(`{"names": []}`), "", ""},
		"corrupt":      {200, located(`{"corrupt": true, "names": ["192.0.2.7:9866"]}`), "", ""},
		"two replicas": {200, located(`{"names": ["192.0.2.7:9866", "192.0.2.8:9866"]}`), "", "one replica"},
		"two blocks":   {200, located(one + "," + one), "", "one block"},
		"safe mode":    {403, `{"RemoteException": {"message": "in safe mode"}}`, "", "in safe mode"},
		"not HDFS":     {404, "<html>", "", "404 Not Found"},
	} {
		t.Run(name, func(t *testing.T) {
			nameNode := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, "/webhdfs/v1/data/a set?/block0", r.URL.Path)
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.answer)
			}))
			defer nameNode.Close()
			holder, err := Locate(nameNode.Listener.Addr().String(), "/data/a set?/block0")
			assert.Equal(t, test.holder, holder)
			if test.fail == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.fail)
			}
		})
	}
}
