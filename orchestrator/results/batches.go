package results

import (
	"encoding/csv"
	"io"
	"maps"
	"strconv"
	"strings"
	"time"

	"rundata/edgeagent/api"
)

const (
	batchesFile  = "batches.csv"
	batchColumns = "run,scenario,policy,seed,task,keep,batch,bytes,at_us,wait_us,keep_us,compute_us"
)

// Batch is a row of batches.csv: one read of a task's block, in real time.
type Batch struct {
	Task, Index, Bytes      int
	Kept                    bool
	At, Wait, Keep, Compute time.Duration
}

// Batches lists a task's profile as rows. It gives none for a task that has no profile.
func Batches(task int, kept bool, profile *api.Profile) (rows []Batch) {
	for i, b := range profile.GetBatches() {
		rows = append(rows, Batch{
			Task: task, Kept: kept, Index: i, Bytes: int(b.Bytes),
			At:      time.Duration(b.AtNs),
			Wait:    time.Duration(b.WaitNs),
			Keep:    time.Duration(b.KeepNs),
			Compute: time.Duration(b.ComputeNs),
		})
	}
	return rows
}

// AddBatches writes those of a measurement that is not a run. After an error, only Close may be called.
func (f *Folder) AddBatches(id int, trial Trial, batches []Batch) error {
	if err := f.appendBatches(id, trial, batches); err != nil {
		return f.note(err)
	}
	f.summary.Tables = maps.Clone(f.written)
	return nil
}

func (f *Folder) appendBatches(id int, trial Trial, batches []Batch) error {
	if len(batches) == 0 {
		return nil
	}
	us := func(d time.Duration) string { return strconv.FormatFloat(float64(d)/1e3, 'f', 3, 64) }
	return f.appendTo(batchesFile, func(w io.Writer) error {
		out := csv.NewWriter(w)
		if f.written[batchesFile].Bytes == 0 {
			_ = out.Write(strings.Split(batchColumns, ",")) // Error reports it
		}
		for _, b := range batches {
			_ = out.Write([]string{
				strconv.Itoa(id), Text(trial.Scenario), Text(trial.Policy), strconv.FormatUint(trial.Seed, 10),
				strconv.Itoa(b.Task), strconv.FormatBool(b.Kept), strconv.Itoa(b.Index), strconv.Itoa(b.Bytes),
				us(b.At), us(b.Wait), us(b.Keep), us(b.Compute),
			})
		}
		out.Flush()
		return out.Error()
	})
}
