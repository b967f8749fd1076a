//go:build linux

package edgeagent

import (
	"context"
	"fmt"
	"io"
	"os"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/store"
	"rundata/topologies"
)

// Receive adds a piece to an upload.
func (a *Agent) Receive(piece api.Piece, _ *api.Nothing) error {
	received, ok := a.incoming.Load(piece.Upload)
	if !ok {
		file, err := os.CreateTemp("", "")
		if err != nil {
			return err
		}
		_ = os.Remove(file.Name()) // with no name, it goes when this process does
		a.incoming.Store(piece.Upload, file)
		received = file
	}
	_, err := received.(*os.File).Write(piece.Data)
	return err
}

// Discard drops an upload's pieces, if there are any.
func (a *Agent) Discard(upload int64, _ *api.Nothing) error {
	if received, ok := a.incoming.LoadAndDelete(upload); ok {
		return received.(*os.File).Close()
	}
	return nil
}

// Put stores an upload's pieces as a block on this node.
func (a *Agent) Put(upload api.Upload, _ *api.Nothing) error {
	received, ok := a.incoming.LoadAndDelete(upload.ID)
	if !ok {
		return fmt.Errorf("store %s: a block cannot be empty", upload.Path)
	}
	file := received.(*os.File)
	defer file.Close()
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return a.hdfs.With(context.Background(), func(c *store.Client) error {
		return c.Put(upload.Path, io.NewSectionReader(file, 0, size), size)
	})
}

// RemoveAll deletes a folder.
func (a *Agent) RemoveAll(path string, _ *api.Nothing) error {
	return a.hdfs.With(context.Background(), func(c *store.Client) error { return c.RemoveAll(path) })
}

// Locate gives the NameNode's view of where blocks are.
func (a *Agent) Locate(paths []string, nodes *[]string) error {
	for _, path := range paths {
		address, err := store.Locate(onPort(a.peers[topologies.Master], hadoop.WebPort), path)
		if err != nil {
			return err
		}
		*nodes = append(*nodes, a.nameOf(address))
	}
	return nil
}

// Validate moves a task's block here.
func (a *Agent) Validate(task int, validation *api.Validation) error {
	a.mu.Lock()
	kept, ok := a.kept[task]
	delete(a.kept, task)
	a.mu.Unlock()
	if !ok {
		return fmt.Errorf("task %d kept no block", task)
	}
	defer kept.Release()
	ctx, done := a.abortable(task)
	defer done()

	held, spilled := kept.Size()
	var steps store.Steps
	data, err := kept.Reader()
	if err == nil {
		err = a.hdfs.With(ctx, func(c *store.Client) (err error) {
			steps, err = c.Adopt(kept.path, data, held+spilled)
			return err
		})
	}
	*validation = api.Validation{Write: steps.Write, Verify: steps.Verify, Rename: steps.Rename, Held: held, Spilled: spilled}
	if err != nil {
		validation.Error = err.Error()
	}
	return nil
}
