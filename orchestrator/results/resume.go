package results

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// lockFile is held by the command that writes a folder.
const lockFile = ".lock"

// CheckUnused refuses a path that holds anything, since results are never overwritten.
func CheckUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("result folder: %w", err)
	}
	for _, entry := range entries {
		// A command that is killed at once leaves these.
		if name := entry.Name(); name != lockFile && name != summaryFile+draft {
			return fmt.Errorf("result folder %s is not empty; name another, or remove it", dir)
		}
	}
	return nil
}

// CheckResumable refuses a path that [Open] would refuse, and changes nothing.
func CheckResumable(dir string, summary Summary) error {
	_, err := progressIn(dir, summary)
	return err
}

// progressIn returns the summary to go on from.
func progressIn(dir string, wanted Summary) (Summary, error) {
	occupied := CheckUnused(dir)
	if occupied == nil {
		wanted.Format, wanted.Runs = Format, []Run{}
		return wanted, nil
	}
	found, err := ReadSummary(dir)
	switch {
	case err != nil || wanted.Experiment == "":
		return Summary{}, occupied
	case found.Experiment != wanted.Experiment || found.Backend != wanted.Backend:
		return Summary{}, fmt.Errorf("%w: it holds another experiment, and only the same command, files and build of rundata resume one", occupied)
	}
	for _, name := range growingFiles() {
		if info, err := os.Stat(filepath.Join(dir, name)); found.Sizes[name] > 0 && (err != nil || info.Size() < found.Sizes[name]) {
			return Summary{}, fmt.Errorf("resume %s: %s has lost rows since it was written; name another folder", dir, name)
		}
	}
	found.Failures = nil // They are tried again.
	return found, nil
}

// rollBack removes what was written after the summary.
func (f *Folder) rollBack() error {
	f.sizes = map[string]int64{}
	for _, name := range growingFiles() {
		f.sizes[name] = f.summary.Sizes[name]
		if err := os.Truncate(filepath.Join(f.dir, name), f.sizes[name]); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

func growingFiles() []string {
	names := []string{eventsFile}
	for _, table := range tables {
		names = append(names, table.file)
	}
	return names
}
