//go:build linux

package edgeagent

import (
	"context"
	"fmt"
	"io"
	"os"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/store"
	"rundata/topologies"
)

// Put gathers a block on the disk, since HDFS must be told its size first, and then stores it.
func (a *Agent) Put(stream api.Agent_PutServer) error {
	file, err := os.CreateTemp("", "")
	if err != nil {
		return err
	}
	defer file.Close()
	_ = os.Remove(file.Name()) // with no name, it goes when this process does

	var path string
	var size int64
	err = api.ReceiveAll(stream.Recv, func(piece *api.BlockPiece) error {
		path = piece.Path
		size += int64(len(piece.Data))
		_, err := file.Write(piece.Data)
		return err
	})
	if err != nil {
		return err
	}
	if size == 0 {
		return fmt.Errorf("store %s: a block cannot be empty", path)
	}
	err = a.hdfs.With(stream.Context(), func(c *store.Client) error {
		return c.Put(path, io.NewSectionReader(file, 0, size), size)
	})
	if err != nil {
		return err
	}
	return stream.SendAndClose(&emptypb.Empty{})
}

// RemoveAll deletes a folder.
func (a *Agent) RemoveAll(ctx context.Context, request *api.RemoveRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.hdfs.With(ctx, func(c *store.Client) error { return c.RemoveAll(request.Path) })
}

// Locate gives the NameNode's view of where blocks are.
func (a *Agent) Locate(ctx context.Context, request *api.LocateRequest) (*api.LocateResult, error) {
	result := &api.LocateResult{}
	for _, path := range request.Paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		address, err := store.Locate(onPort(a.peers[topologies.Master], hadoop.WebPort), path)
		if err != nil {
			return nil, err
		}
		result.Nodes = append(result.Nodes, a.nameOf(address))
	}
	return result, nil
}

// Validate moves a task's block here.
func (a *Agent) Validate(stream api.Agent_ValidateServer) error {
	return api.ServeStoppable(stream, a.validate)
}

func (a *Agent) validate(ctx context.Context, request *api.Kept) (*api.Validation, error) {
	if request.File != "" {
		return a.validateFile(ctx, request.File, request.Path)
	}
	a.mu.Lock()
	kept, ok := a.kept[request.Task]
	delete(a.kept, request.Task)
	a.mu.Unlock()
	if !ok {
		return nil, fmt.Errorf("task %d kept no block", request.Task)
	}
	defer kept.Release()

	held, spilled := kept.Size()
	data, err := kept.Reader()
	validation := &api.Validation{Error: errorText(err)}
	if err == nil {
		validation = a.adopt(ctx, kept.path, data, held+spilled)
	}
	validation.Held, validation.Spilled = held, spilled
	return validation, nil
}

func (a *Agent) validateFile(ctx context.Context, name, path string) (*api.Validation, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_ = os.Remove(name) // with no name, it goes when this process does
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return a.adopt(ctx, path, file, info.Size()), nil
}

func (a *Agent) adopt(ctx context.Context, path string, data io.Reader, size int64) *api.Validation {
	var steps store.Steps
	err := a.hdfs.With(ctx, func(c *store.Client) (err error) {
		steps, err = c.Adopt(path, data, size)
		return err
	})
	return &api.Validation{
		Error:  errorText(err),
		Write:  durationpb.New(steps.Write),
		Verify: durationpb.New(steps.Verify),
		Rename: durationpb.New(steps.Rename),
	}
}
