//go:build linux

package edgeagent

import (
	"fmt"
	"sync"
	"time"

	"rundata/edgeagent/api"
	"rundata/edgeagent/pace"
	"rundata/edgeagent/store"
	"rundata/workloads/wordcount"
)

// slot is an emulated core, with the memory that its tasks reuse.
type slot struct {
	busy    sync.Mutex
	counter *wordcount.Counter
	batch   []byte
}

// Prepare makes the slots and their connections.
func (a *Agent) Prepare(slots int, _ *api.Nothing) error {
	a.mu.Lock()
	for len(a.slots) < slots {
		a.slots = append(a.slots, &slot{counter: wordcount.New(), batch: make([]byte, api.BatchSize)})
	}
	a.kept, a.counts = map[int]api.Block{}, map[int][]byte{}
	a.mu.Unlock()
	return a.hdfs.Fill(slots)
}

// Run counts the words of one block at the slot's pace.
func (a *Agent) Run(task api.Task, result *api.TaskResult) error {
	began := time.Now()
	s, err := a.occupy(task.Slot)
	if err != nil {
		return err
	}
	defer s.busy.Unlock()

	pacer := pace.New(float64(task.Speed), task.Scale)
	var kept []byte
	err = a.hdfs.With(func(c *store.Client) error {
		reader, err := c.Open(task.Path)
		if err != nil {
			return err
		}
		if task.Keep {
			kept = make([]byte, reader.Size())
		}
		result.RemoteBytes, err = s.count(reader, kept, pacer, began)
		result.Source = a.nameOf(reader.Source())
		return err
	})
	if err != nil {
		result.Error = err.Error()
		return nil
	}
	result.Digest = s.counter.Digest()
	a.leaveBehind(task, kept, s.counter)

	time.Sleep(pacer.Due() - time.Since(began))
	result.Compute, result.Due = time.Since(began)-pacer.Waited(), pacer.Due()
	return nil
}

func (a *Agent) occupy(index int) (*slot, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if index < 0 || index >= len(a.slots) || !a.slots[index].busy.TryLock() {
		return nil, fmt.Errorf("slot %d is busy or does not exist", index)
	}
	return a.slots[index], nil
}

// count reads and counts a block batch by batch. Piggybacking costs no copy:
// given kept, it reads each batch into its place there, not into the slot's buffer.
func (s *slot) count(reader *store.Reader, kept []byte, pacer *pace.Pacer, began time.Time) (remoteBytes int64, err error) {
	s.counter.Reset()
	for offset, size := int64(0), reader.Size(); offset < size; offset += api.BatchSize {
		time.Sleep(pacer.Rest(time.Since(began)))
		length := min(api.BatchSize, size-offset)
		batch := s.batch[:length]
		if kept != nil {
			batch = kept[offset : offset+length]
		}
		if err := reader.ReadBatch(batch); err != nil {
			return remoteBytes, err
		}
		// A slot's stated speed includes reading its own disk.
		var arrived time.Duration
		if reader.Remote() {
			arrived = time.Since(began)
			remoteBytes += length
		}
		pacer.Count(len(batch), arrived)
		_, _ = s.counter.Write(batch) // cannot fail
	}
	s.counter.Flush()
	return remoteBytes, nil
}

// leaveBehind stores what the host will ask for once the task is reported done.
func (a *Agent) leaveBehind(task api.Task, kept []byte, counter *wordcount.Counter) {
	var counts []byte
	if task.KeepCounts {
		counts = counter.AppendCounts(nil)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if task.Keep {
		a.kept[task.ID] = api.Block{Path: task.Path, Data: kept}
	}
	if task.KeepCounts {
		a.counts[task.ID] = counts
	}
}

// TakeCounts hands over a task's counts.
func (a *Agent) TakeCounts(task int, counts *[]byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	encoded, ok := a.counts[task]
	if !ok {
		return fmt.Errorf("task %d kept no counts", task)
	}
	delete(a.counts, task)
	*counts = encoded
	return nil
}
