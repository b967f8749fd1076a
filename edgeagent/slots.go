//go:build linux

package edgeagent

import (
	"context"
	"fmt"
	"sync"
	"time"

	"rundata/edgeagent/api"
	"rundata/edgeagent/keep"
	"rundata/edgeagent/pace"
	"rundata/edgeagent/store"
	"rundata/workloads/wordcount"
)

// spillDir is where kept bytes go past the memory budget.
const spillDir = "/var/spill"

// slot is an emulated core, with the memory that its tasks reuse.
type slot struct {
	busy    sync.Mutex
	counter *wordcount.Counter
	scratch []byte
}

// keptBlock is the bytes of the block at path, waiting to be validated.
type keptBlock struct {
	*keep.Block
	path string
}

// Prepare makes the slots and their connections.
func (a *Agent) Prepare(slots api.Slots, _ *api.Nothing) (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.slots {
		if !s.busy.TryLock() {
			return fmt.Errorf("prepare %d slots: a task is still running", slots.Count)
		}
		s.busy.Unlock()
	}
	for _, kept := range a.kept {
		kept.Release()
	}
	a.kept, a.counts = map[int]keptBlock{}, map[int][]byte{}
	if slots != a.prepared {
		if a.keeper != nil {
			_ = a.keeper.Close() // at worst some address space is lost
		}
		if a.keeper, err = keep.NewStore(int64(slots.KeepBudget), slots.BatchSize, spillDir); err != nil {
			return err
		}
		a.prepared, a.slots = slots, make([]*slot, slots.Count)
		for i := range a.slots {
			a.slots[i] = &slot{counter: wordcount.New(), scratch: make([]byte, slots.BatchSize)}
		}
	}
	if err := a.hdfs.Sweep(); err != nil {
		return err
	}
	return a.hdfs.Fill(slots.Count)
}

// Run counts the words of one block at the slot's pace.
func (a *Agent) Run(request api.Task, result *api.TaskResult) error {
	t := task{Task: request, began: time.Now(), pacer: pace.New(float64(request.Speed), request.Scale), result: result}
	var err error
	if t.slot, err = a.occupy(request.Slot); err != nil {
		return err
	}
	defer t.slot.busy.Unlock()
	if request.Profile {
		defer measureUsage(&result.Profile)()
	}

	err = a.hdfs.With(context.Background(), func(c *store.Client) error {
		reader, err := c.Open(request.Path)
		if err != nil {
			return err
		}
		if request.Keep {
			t.kept = a.keeper.Begin(reader.Size())
		}
		err = t.count(reader)
		result.Source = a.nameOf(reader.Source())
		return err
	})
	if err != nil {
		if t.kept != nil {
			t.kept.Release()
		}
		result.Error = err.Error()
		return nil
	}
	result.Digest = t.slot.counter.Digest()
	a.leaveBehind(&t)

	time.Sleep(t.pacer.Due() - t.elapsed())
	result.Took, result.Waited, result.Due = t.elapsed(), t.pacer.Waited(), t.pacer.Due()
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

// leaveBehind stores what the host will ask for once the task is reported done.
func (a *Agent) leaveBehind(t *task) {
	var counts []byte
	if t.KeepCounts {
		counts = t.slot.counter.AppendCounts(nil)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if t.Keep {
		a.kept[t.ID] = keptBlock{t.kept, t.Path}
	}
	if t.KeepCounts {
		a.counts[t.ID] = counts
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
