//go:build linux

package edgeagent

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"google.golang.org/protobuf/types/known/emptypb"

	"rundata/edgeagent/api"
	"rundata/workloads/work"
)

// countsFolder holds tasks' counts. As with Hadoop's map outputs, they outlive a killed agent.
const countsFolder = "/var/counts"

// Install empties the folders of the user's files and of tasks' counts, and writes the new files.
func (a *Agent) Install(stream api.Agent_InstallServer) error {
	for _, folder := range []string{work.Folder, countsFolder} {
		if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o755)); err != nil {
			return err
		}
	}
	if err := api.ReceiveAll(stream.Recv, appendToFile); err != nil {
		return err
	}
	return stream.SendAndClose(&emptypb.Empty{})
}

func appendToFile(piece *api.File) error {
	path := filepath.Join(work.Folder, string(piece.Name))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o755)
	if err != nil {
		return err
	}
	_, err = file.Write(piece.Data)
	return errors.Join(err, file.Close())
}

func countsFile(task int64) string { return filepath.Join(countsFolder, strconv.FormatInt(task, 10)) }

// saveCounts leaves them in memory if the disk is full, which must not fail a task.
func (a *Agent) saveCounts(task int64, counts []byte) {
	a.unsavedCounts.Delete(task)
	if os.WriteFile(countsFile(task), counts, 0o644) != nil {
		_ = os.Remove(countsFile(task))
		a.unsavedCounts.Store(task, counts)
	}
}

// TakeCounts hands over a task's counts.
func (a *Agent) TakeCounts(task *api.TaskRef, stream api.Agent_TakeCountsServer) error {
	counts, err := a.takeCounts(task.Id)
	if err != nil {
		return err
	}
	defer counts.Close()
	for {
		data := make([]byte, api.PieceSize) // gRPC may hold on to a message
		n, err := counts.Read(data)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := stream.Send(&api.CountsPiece{Data: data[:n]}); err != nil {
			return err
		}
	}
}

func (a *Agent) takeCounts(task int64) (io.ReadCloser, error) {
	if unsaved, ok := a.unsavedCounts.LoadAndDelete(task); ok {
		return io.NopCloser(bytes.NewReader(unsaved.([]byte))), nil
	}
	counts, err := os.Open(countsFile(task))
	if err != nil {
		return nil, fmt.Errorf("task %d kept no counts: %w", task, err)
	}
	_ = os.Remove(counts.Name()) // at worst it stays until Install
	return counts, nil
}
