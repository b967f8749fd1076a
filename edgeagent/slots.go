//go:build linux

package edgeagent

import (
	"context"
	"errors"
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
	a.kept = map[int]keptBlock{}
	if a.keeper != nil {
		_ = a.keeper.Close() // at worst some address space is lost
	}
	// With new memory every time, no policy finds pages that an earlier one paid to fault in.
	if a.keeper, err = keep.NewStore(int64(slots.KeepBudget), slots.BatchSize, spillDir); err != nil {
		return err
	}
	if slots != a.prepared {
		a.prepared, a.slots = slots, make([]*slot, slots.Count)
		for i := range a.slots {
			a.slots[i] = &slot{counter: wordcount.New(), scratch: make([]byte, slots.BatchSize)}
		}
	}
	if err := errors.Join(a.greetEdges(), a.hdfs.Sweep()); err != nil {
		return err
	}
	return a.hdfs.Fill(slots.Count)
}

// Run does the work on one block at the slot's pace.
func (a *Agent) Run(request api.Task, result *api.TaskResult) (err error) {
	t := task{Task: request, result: result}
	t.began = time.Now().Add(-request.Elapsed)
	t.pacer = pace.New(float64(request.Speed), request.Scale)
	if t.slot, err = a.occupy(request.Slot); err != nil {
		return err
	}
	defer t.slot.busy.Unlock()
	ctx, done := a.abortable(t.ID)
	defer done()
	if request.Profile {
		defer measureUsage(&result.Profile)()
	}

	if err := a.run(ctx, &t); err != nil {
		if t.kept != nil {
			t.kept.Release()
		}
		result.Error = err.Error()
		return nil
	}
	result.Took = max(t.elapsed(), t.pacer.Due())
	result.Waited = t.pacer.Waited()
	result.Due = t.pacer.Due() - t.pacer.Dawdled()
	if t.Keep {
		a.mu.Lock()
		defer a.mu.Unlock()
		if earlier, found := a.kept[t.ID]; found { // that attempt was aborted after its answer
			earlier.Release()
		}
		a.kept[t.ID] = keptBlock{t.kept, t.Path}
	}
	return nil
}

func (a *Agent) run(ctx context.Context, t *task) error {
	err := a.hdfs.With(ctx, func(c *store.Client) error {
		reader, err := c.Open(t.Path)
		if err != nil {
			return err
		}
		if t.Keep {
			t.kept = a.keeper.Begin(reader.Size())
		}
		err = t.count(ctx, reader)
		t.result.Response = reader.Response()
		t.result.Source = a.nameOf(reader.Source())
		return err
	})
	if err != nil {
		return err
	}
	t.result.Digest = t.slot.counter.Digest()
	if t.KeepCounts {
		a.saveCounts(t.ID, t.slot.counter.AppendCounts(nil))
	}
	if t.AnswerEarly {
		return nil
	}
	return sleep(ctx, t.pacer.Due()-t.elapsed())
}

func (a *Agent) occupy(index int) (*slot, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if index < 0 || index >= len(a.slots) || !a.slots[index].busy.TryLock() {
		return nil, fmt.Errorf("slot %d is busy or does not exist", index)
	}
	return a.slots[index], nil
}
