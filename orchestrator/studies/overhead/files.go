package overhead

import (
	"encoding/json"
	"path/filepath"

	"rundata/orchestrator/results"
)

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
