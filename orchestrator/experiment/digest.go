package experiment

import (
	"fmt"
	"io"
	"os"

	"github.com/cespare/xxhash/v2"

	"rundata/orchestrator/pluginhost"
)

// Digest identifies all that decides the trials' results: their scenarios, their
// policies' code, this program, and whatever else the caller names. A result
// folder is resumed only under the digest that began it.
func Digest(trials []Trial, others ...any) (string, error) {
	hash := xxhash.New()
	fmt.Fprintln(hash, others...)
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("identify this build: %w", err)
	}
	files := []string{program}
	points, policies := map[string]bool{}, map[string]bool{}
	for _, trial := range trials {
		name := trial.Name()
		fmt.Fprintln(hash, name)
		specs := []pluginhost.Spec{trial.Policy}
		if !points[name.Point()] {
			if specs, err = trial.policies(); err != nil {
				return "", err
			}
		}
		for _, spec := range specs {
			if policies[spec.Text] {
				continue
			}
			policies[spec.Text] = true
			sources, err := spec.Sources()
			if err != nil {
				return "", fmt.Errorf("identify policy %s: %w", spec.Text, err)
			}
			files = append(files, sources...)
		}
		if !points[name.Point()] {
			points[name.Point()] = true
			text, err := trial.Scenario.YAML()
			if err != nil {
				return "", err
			}
			_, _ = hash.Write(text) // cannot fail
		}
	}
	for _, path := range files {
		if err := copyFile(hash, path); err != nil {
			return "", fmt.Errorf("identify the experiment: %w", err)
		}
	}
	return fmt.Sprintf("%016x", hash.Sum64()), nil
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
