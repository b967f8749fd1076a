// Package starter is what `rundata init` writes: a commented scenario, and the
// JSON Schema that lets an editor complete and check one. Start with [Write].
package starter

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rundata/topologies/strict"
)

// SchemaFile is the name by which the scenario's first line refers to the schema.
const SchemaFile = "rundata.schema.json"

// Schema describes scenarios and topologies. The loader has the last word: the
// schema knows nothing of how one value bears on another.
//
//go:embed rundata.schema.json
var Schema string

//go:embed scenario.yaml
var scenario string

// Write saves the scenario at path and the schema beside it, and replaces neither.
// staleSchema says that the one that was there already differs.
func Write(path string) (staleSchema bool, err error) {
	dir, name := filepath.Split(path)
	extension := filepath.Ext(name)
	if !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(extension)) {
		return false, fmt.Errorf("%s is not the name of a YAML file; end it in .yaml, as in mine.yaml", strict.Quote(path))
	}
	if _, err := strict.Name(strings.TrimSuffix(name, extension)); err != nil {
		return false, fmt.Errorf("results are named after the scenario's file, and %w", err)
	}
	if err := os.MkdirAll(dir+".", 0o777); err != nil {
		return false, err
	}
	if err := create(path, scenario); errors.Is(err, fs.ErrExist) {
		return false, fmt.Errorf("%s exists already; name another file", path)
	} else if err != nil {
		return false, err
	}
	if err := create(dir+SchemaFile, Schema); !errors.Is(err, fs.ErrExist) {
		return false, err
	}
	present, err := os.ReadFile(dir + SchemaFile)
	return string(present) != Schema, err
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
