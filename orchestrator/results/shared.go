package results

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// sharedFiles are a folder's scenarios and counts, which runs with the same content share.
type sharedFiles struct {
	dir string
	// byContent holds paths. inUse holds them in lower case, as some file systems see them.
	byContent map[[sha256.Size]byte][]string
	inUse     map[string]bool
	copies    map[string]int
	// fresh lists those written since the summary was saved.
	fresh []string
}

func newSharedFiles(dir string) *sharedFiles {
	return &sharedFiles{
		dir: dir, byContent: map[[sha256.Size]byte][]string{}, inUse: map[string]bool{}, copies: map[string]int{},
	}
}

func filesOf(run Run) []string {
	if run.Checks == nil {
		return []string{run.ScenarioFile}
	}
	return append([]string{run.ScenarioFile}, run.CountFiles...)
}

// adopt notes the files of a run that an earlier command wrote.
func (s *sharedFiles) adopt(run Run) error {
	for _, file := range filesOf(run) {
		if s.inUse[strings.ToLower(file)] {
			continue
		}
		content, err := os.ReadFile(filepath.Join(s.dir, file))
		if err != nil {
			return err
		}
		s.note(file, content)
	}
	return nil
}

func (s *sharedFiles) note(file string, content []byte) {
	key := sha256.Sum256(content)
	s.byContent[key], s.inUse[strings.ToLower(file)] = append(s.byContent[key], file), true
}

// save writes folder/name.extension. Other content under the same name becomes
// name.2, name.3 and so on. A file that no run refers to was left by an
// interruption, and is replaced.
func (s *sharedFiles) save(folder, name, extension string, content []byte) (string, error) {
	stem := path.Join(folder, name)
	for _, file := range s.byContent[sha256.Sum256(content)] {
		// set1.grep.tsv is no copy of set1.tsv.
		if rest, found := strings.CutPrefix(file, stem+"."); found && "."+strings.TrimLeft(rest, "0123456789.") == extension {
			return file, nil
		}
	}
	file := stem + extension
	for s.inUse[strings.ToLower(file)] {
		s.copies[stem]++
		file = fmt.Sprintf("%s.%d%s", stem, s.copies[stem]+1, extension)
	}
	s.note(file, content)
	if err := os.MkdirAll(filepath.Join(s.dir, folder), 0o777); err != nil {
		return "", err
	}
	// It is synced later, with the others.
	if err := replace(filepath.Join(s.dir, file), content, func(string) error { return nil }); err != nil {
		return "", err
	}
	s.fresh = append(s.fresh, file)
	return file, nil
}

// unsynced lists the fresh files and their folders.
func (s *sharedFiles) unsynced() []string {
	names := slices.Clone(s.fresh)
	for _, file := range s.fresh {
		names = append(names, path.Dir(file))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// removeUnused removes the fresh files that none of the runs refers to.
func (s *sharedFiles) removeUnused(runs []Run) (err error) {
	used := map[string]bool{}
	for _, run := range runs {
		for _, file := range filesOf(run) {
			used[file] = true
		}
	}
	s.fresh = slices.DeleteFunc(s.fresh, func(file string) bool {
		if !used[file] {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, file)))
		}
		return !used[file]
	})
	return err
}

func (s *sharedFiles) saveCounts(record Record, checks *Checks) error {
	for _, stem := range slices.Sorted(maps.Keys(record.Counts)) {
		var text bytes.Buffer
		if err := record.Counts[stem].WriteTSV(&text); err != nil {
			return err
		}
		file, err := s.save("counts", stem, ".tsv", text.Bytes())
		if err != nil {
			return err
		}
		checks.CountFiles = append(checks.CountFiles, file)
	}
	return nil
}
