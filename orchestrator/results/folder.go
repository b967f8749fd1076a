package results

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"rundata/orchestrator/core"
)

// Folder is a result folder being written. It is whole after every call, so
// that an interrupted command keeps the runs that it finished.
type Folder struct {
	dir     string
	summary Summary
	saved   map[[sha256.Size]byte]string // paths, by name and content
	taken   map[string]int               // how many files share a name
}

// CheckUnused refuses a path that holds anything, since results are never overwritten.
func CheckUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("result folder: %w", err)
	case len(entries) > 0:
		return fmt.Errorf("result folder %s is not empty; name another, or remove it", dir)
	}
	return nil
}

// Create starts a result folder with a summary that has no runs yet.
func Create(dir string, summary Summary) (*Folder, error) {
	if err := CheckUnused(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("result folder: %w", err)
	}
	summary.Format, summary.Runs = Format, []Run{}
	f := &Folder{dir: dir, summary: summary, saved: map[[sha256.Size]byte]string{}, taken: map[string]int{}}
	for _, table := range tables {
		if err := f.appendTo(table.file, table.writeHeader); err != nil {
			return nil, err
		}
	}
	return f, f.saveSummary()
}

// Dir is the folder's path.
func (f *Folder) Dir() string { return f.dir }

// Summary is the summary so far.
func (f *Folder) Summary() Summary { return f.summary }

// Add writes a finished run.
func (f *Folder) Add(record Record) (Run, error) {
	run := Summarise(record)
	run.ID = len(f.summary.Runs)
	scenario, err := record.Scenario.YAML()
	if err != nil {
		return Run{}, err
	}
	scenario = append(fmt.Appendf(nil, "# As resolved by rundata %s.\n", f.summary.Version), scenario...)
	if run.ScenarioFile, err = f.saveOnce("scenarios", run.Scenario, ".yaml", scenario); err != nil {
		return Run{}, err
	}
	if err := f.saveCounts(record, run.Checks); err != nil {
		return Run{}, err
	}
	for _, table := range tables {
		if err := f.appendTo(table.file, func(w io.Writer) error { return table.writeRows(w, run, record) }); err != nil {
			return Run{}, err
		}
	}
	if err := f.appendTo("events.jsonl", func(w io.Writer) error { return writeEvents(w, run.ID, record.Events) }); err != nil {
		return Run{}, err
	}
	f.summary.Runs = append(f.summary.Runs, run)
	return run, f.saveSummary()
}

// Fail notes a trial that did not finish.
func (f *Folder) Fail(trial Trial, cause error) error {
	f.summary.Failures = append(f.summary.Failures, Failure{Trial: trial, Error: cause.Error()})
	return f.saveSummary()
}

func (f *Folder) saveCounts(record Record, checks *Checks) error {
	for set, counts := range record.Counts {
		if counts == nil {
			continue
		}
		var text bytes.Buffer
		if err := counts.WriteTSV(&text); err != nil {
			return err
		}
		file, err := f.saveOnce("counts", record.Plan.Sets[set].Name, ".tsv", text.Bytes())
		if err != nil {
			return err
		}
		checks.CountFiles = append(checks.CountFiles, file)
	}
	return nil
}

// saveOnce writes folder/name.extension, which runs with the same content
// share. Other content under the same name becomes name.2, name.3 and so on.
func (f *Folder) saveOnce(folder, name, extension string, content []byte) (string, error) {
	stem := path.Join(folder, name)
	key := sha256.Sum256(append([]byte(stem+"\x00"), content...))
	if file, ok := f.saved[key]; ok {
		return file, nil
	}
	file := stem + extension
	for exists(filepath.Join(f.dir, file)) {
		f.taken[stem]++
		file = fmt.Sprintf("%s.%d%s", stem, f.taken[stem]+1, extension)
	}
	f.saved[key] = file
	if err := os.MkdirAll(filepath.Join(f.dir, folder), 0o777); err != nil {
		return "", err
	}
	return file, os.WriteFile(filepath.Join(f.dir, file), content, 0o666)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *Folder) appendTo(name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(f.dir, name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	return errors.Join(write(buffer), buffer.Flush(), file.Close())
}

// saveSummary replaces the file in one step, so that no reader finds half of it.
func (f *Folder) saveSummary() error {
	text, err := json.MarshalIndent(f.summary, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(f.dir, summaryFile)
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o666); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func writeEvents(w io.Writer, run int, events []core.Event) error {
	encoder := json.NewEncoder(w)
	for _, event := range events {
		line := struct {
			Run int `json:"run"`
			core.Event
		}{run, event}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}
