package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	// draft ends the name of a summary that is being written.
	draft = ".new"
	// The summary is saved when the runs have grown by this share, so that a
	// sweep of thousands does not spend its time rewriting it.
	saveEvery = 0.02
)

// Folder is a result folder being written. The summary is saved after the rows
// that it stands for, and notes where they end, so that a command that is
// interrupted or killed keeps its runs and can be resumed.
type Folder struct {
	dir     string
	lock    *flock.Flock
	shared  sharedFiles
	summary Summary
	// written runs ahead of the summary's tables while a run is being written.
	written   map[string]Extent
	savedRuns int
}

// Create starts a result folder with a summary that has no runs yet.
func Create(dir string, summary Summary) (*Folder, error) {
	if err := CheckUnused(dir); err != nil {
		return nil, err
	}
	return Open(dir, summary)
}

// Open is like [Create], but goes on with a folder that has the same [Summary.Experiment].
func Open(dir string, summary Summary) (*Folder, error) {
	if err := CheckResumable(dir, summary); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("result folder: %w", err)
	}
	f := &Folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666)), shared: newSharedFiles(dir)}
	// An error is a file system without locks, where nobody holds one.
	if locked, err := f.lock.TryLock(); !locked && err == nil {
		return nil, fmt.Errorf("result folder %s is being written by another command", dir)
	}
	if err := f.load(summary); err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

func (f *Folder) load(wanted Summary) (err error) {
	if f.summary, err = progressIn(f.dir, wanted); err != nil {
		return err
	}
	for _, run := range f.summary.Runs {
		if err := f.shared.adopt(run); err != nil {
			return fmt.Errorf("resume %s: %w", f.dir, err)
		}
	}
	if err := errors.Join(f.saveSummary(), f.rollBack()); err != nil {
		return err
	}
	for _, table := range tables {
		if f.written[table.file].Bytes > 0 {
			continue
		}
		if err := f.appendTo(table.file, table.writeHeader); err != nil {
			return err
		}
	}
	f.summary.Tables = maps.Clone(f.written)
	return nil
}

// Close saves the summary and lets another command open the folder.
func (f *Folder) Close() error { return errors.Join(f.saveSummary(), f.lock.Close()) }

// Dir is the folder's path.
func (f *Folder) Dir() string { return f.dir }

// Summary is the summary so far.
func (f *Folder) Summary() Summary {
	summary := f.summary
	summary.Groups = Groups(summary.Runs)
	summary.Gains = Gains(summary.Groups)
	return summary
}

// Add writes a finished run. After an error, only Close may be called.
func (f *Folder) Add(record Record) (Run, error) {
	run := Summarise(record)
	run.ID = len(f.summary.Runs)
	scenario, err := record.Scenario.YAML()
	if err != nil {
		return Run{}, err
	}
	scenario = append(fmt.Appendf(nil, "# As resolved by rundata %s.\n", f.summary.Version), scenario...)
	if run.ScenarioFile, err = f.shared.save("scenarios", run.Scenario, ".yaml", scenario); err != nil {
		return Run{}, err
	}
	if err := f.shared.saveCounts(record, run.Checks); err != nil {
		return Run{}, err
	}
	for _, table := range tables {
		if err := f.appendTo(table.file, func(w io.Writer) error { return table.writeRows(w, run, record) }); err != nil {
			return Run{}, err
		}
	}
	if err := f.appendTo(eventsFile, func(w io.Writer) error { return writeEvents(w, run.ID, record) }); err != nil {
		return Run{}, err
	}
	f.summary.Runs, f.summary.Tables = append(f.summary.Runs, run), maps.Clone(f.written)

	runs := len(f.summary.Runs)
	if runs+len(f.summary.Failures) < f.summary.Trials && float64(runs-f.savedRuns) < saveEvery*float64(runs) {
		return run, nil
	}
	return run, f.saveSummary()
}

// Fail notes a trial that did not finish.
func (f *Folder) Fail(trial Trial, cause error) error {
	f.summary.Failures = append(f.summary.Failures, Failure{Trial: trial, Error: cause.Error()})
	return f.saveSummary()
}

func (f *Folder) appendTo(name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(f.dir, name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	extent := f.written[name]
	buffer := bufio.NewWriterSize(io.MultiWriter(file, &extent), 1<<16)
	err = errors.Join(write(buffer), buffer.Flush(), file.Close())
	f.written[name] = extent
	return err
}

// saveSummary replaces the file in one step, so that no reader finds half of it.
func (f *Folder) saveSummary() error {
	text, err := json.MarshalIndent(f.Summary(), "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(f.dir, summaryFile)
	if err := os.WriteFile(path+draft, append(text, '\n'), 0o666); err != nil {
		return err
	}
	f.savedRuns = len(f.summary.Runs)
	return os.Rename(path+draft, path)
}
