//go:build linux

package edgeagent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"rundata/edgeagent/api"
	"rundata/workloads/work"
)

// countsFolder holds tasks' counts. As with Hadoop's map outputs, they outlive a killed agent.
const countsFolder = "/var/counts"

// ClearJob empties the folders of the user's files and of tasks' counts.
func (a *Agent) ClearJob(api.Nothing, *api.Nothing) (err error) {
	for _, folder := range []string{work.Folder, countsFolder} {
		err = errors.Join(err, os.RemoveAll(folder), os.Mkdir(folder, 0o755))
	}
	return err
}

// AppendFile adds a piece to one of the user's files.
func (a *Agent) AppendFile(piece api.Block, _ *api.Nothing) error {
	file, err := os.OpenFile(filepath.Join(work.Folder, piece.Path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o755)
	if err != nil {
		return err
	}
	_, err = file.Write(piece.Data)
	return errors.Join(err, file.Close())
}

func countsFile(task int) string { return filepath.Join(countsFolder, strconv.Itoa(task)) }

// saveCounts leaves them in memory if the disk is full, which must not fail a task.
func (a *Agent) saveCounts(task int, counts []byte) {
	a.unsavedCounts.Delete(task)
	if os.WriteFile(countsFile(task), counts, 0o644) != nil {
		_ = os.Remove(countsFile(task))
		a.unsavedCounts.Store(task, counts)
	}
}

// TakeCounts hands over a task's counts.
func (a *Agent) TakeCounts(task int, counts *[]byte) (err error) {
	if unsaved, ok := a.unsavedCounts.LoadAndDelete(task); ok {
		*counts = unsaved.([]byte)
		return nil
	}
	if *counts, err = os.ReadFile(countsFile(task)); err != nil {
		return fmt.Errorf("task %d kept no counts: %w", task, err)
	}
	return os.Remove(countsFile(task))
}
