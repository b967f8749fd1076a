package overhead

import (
	"encoding/json"
	"path/filepath"

	"rundata/orchestrator/results"
)

// Batches lists every batch of the tasks, as rows of batches.csv.
func Batches(tasks []Task) (rows []results.Batch) {
	for _, task := range tasks {
		rows = append(rows, results.Batches(task.ID, task.Keep, task.Profile)...)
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
