// Package overheadfile is overhead.json: what keeping a block was measured to
// cost. The overhead study writes it and the report draws it. Start with [Report].
package overheadfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"rundata/orchestrator/results"
)

// Format is the version of overhead.json.
const Format = 1

const name = "overhead.json"

// Save writes the report into a result folder.
func (r Report) Save(dir string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return results.WriteFile(filepath.Join(dir, name), append(text, '\n'))
}

// Read returns a result folder's report.
func Read(dir string) (Report, error) {
	path := filepath.Join(dir, name)
	text, err := os.ReadFile(path)
	if err != nil {
		return Report{}, err
	}
	var report Report
	if err := json.Unmarshal(text, &report); err != nil {
		return Report{}, fmt.Errorf("read %s: %w", path, err)
	}
	if report.Format != Format {
		return Report{}, fmt.Errorf("%s has format %d, and this rundata reads format %d", path, report.Format, Format)
	}
	return report, nil
}
