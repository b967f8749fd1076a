package overhead

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"rundata/orchestrator/results"
)

const batchColumns = "run,scenario,policy,seed,task,keep,batch,bytes,at_us,wait_us,keep_us,compute_us"

// AppendBatches adds every batch of a run's tasks to a result folder's batches.csv.
func AppendBatches(dir string, run int, trial results.Trial, tasks []Task) error {
	file, err := os.OpenFile(filepath.Join(dir, "batches.csv"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	out := csv.NewWriter(file)
	if run == 0 {
		_ = out.Write(strings.Split(batchColumns, ",")) // Error reports it
	}
	us := func(d time.Duration) string { return strconv.FormatFloat(microseconds(d), 'f', 3, 64) }
	for _, task := range tasks {
		for i, b := range task.Profile.Batches {
			_ = out.Write([]string{
				strconv.Itoa(run), results.Text(trial.Scenario), results.Text(trial.Policy), strconv.FormatUint(trial.Seed, 10),
				strconv.Itoa(task.ID), strconv.FormatBool(task.Keep), strconv.Itoa(i), strconv.Itoa(b.Bytes),
				us(b.At), us(b.Wait), us(b.Keep), us(b.Compute),
			})
		}
	}
	out.Flush()
	return errors.Join(out.Error(), file.Close())
}

// Batches lists every batch of the tasks, as rows of batches.csv.
func Batches(tasks []Task) (rows []results.Batch) {
	for _, task := range tasks {
		for i, b := range task.Profile.Batches {
			rows = append(rows, results.Batch{
				Task: task.ID, Kept: task.Keep, Index: i, Bytes: b.Bytes,
				At: b.At, Wait: b.Wait, Keep: b.Keep, Compute: b.Compute,
			})
		}
	}
	return rows
}

// Save writes the report into a result folder.
func (r Report) Save(dir string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return results.WriteFile(filepath.Join(dir, File), append(text, '\n'))
}
