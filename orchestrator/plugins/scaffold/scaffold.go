// Package scaffold writes the folder that a policy's author starts from: a
// working policy, its test, and a copy of the API, since the module has no
// address to fetch it from. See [New] and [Update], and the folders golang and python.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// The patterns name each kind of file, to leave out the caches of Python's tools.
//
//go:embed golang/*.go golang/*.txt golang/*.tmpl
//go:embed python/*.py python/*.txt python/*.toml python/*.tmpl
//go:embed python/rundata/*.py python/rundata/policy/*.py python/rundata/policy/v1/*.py*
//go:embed release1
var starters embed.FS

// validName keeps clear of the characters that --policy gives a meaning.
var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)

// files maps the slash-separated paths in a new folder to their contents.
type files map[string][]byte

// language is what differs between a folder for Go and one for Python.
type language struct {
	name string
	// copy is the folder that holds the copy of the API.
	copy    string
	starter func() (files, error)
	// planLibraries works out what the user's files need for a fresh copy to build.
	planLibraries func(dir folder, fresh files) (Report, error)
}

var (
	golang = language{"go", "sdk", goFiles, planGoLibraries}
	python = language{"python", "rundata", pythonFiles, planPythonLibraries}
)

func findLanguage(name string) (language, error) {
	for _, lang := range []language{golang, python} {
		if strings.EqualFold(name, lang.name) {
			return lang, nil
		}
	}
	return language{}, fmt.Errorf("unknown language %q: use go or python", name)
}

// files returns all of a new folder.
func (l language) files() (files, error) {
	all, err := l.starter()
	if err != nil {
		return nil, err
	}
	list := all.checksums(l.copy)
	all[path.Join(l.copy, checksumsFile)] = list
	return all, nil
}

// New writes a policy called name, in the language "go" or "python", into the
// folder dir itself. That must be empty or missing: New never overwrites.
func New(dir, name, language string) error {
	if err := create(dir, name, language); err != nil {
		return fmt.Errorf("create policy %q: %w", name, err)
	}
	return nil
}

func create(dir, name, languageName string) error {
	if !validName.MatchString(name) {
		return errors.New("a name is letters, digits, dots, hyphens and underscores, and starts with no dot or hyphen")
	}
	lang, err := findLanguage(languageName)
	if err != nil {
		return err
	}
	all, err := lang.files()
	if err != nil {
		return err
	}
	all["README.md"] = bytes.ReplaceAll(all["README.md"], []byte("NAME"), []byte(name))

	entries, err := os.ReadDir(dir)
	switch {
	case dir == "":
		return errors.New("no folder was given")
	case len(entries) > 0:
		return fmt.Errorf("%s already exists and is not empty", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return all.write(dir)
}

// add copies the folder from of source to the folder to.
func (f files) add(source embed.FS, from, to string) error {
	return fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		target := strings.TrimSuffix(strings.TrimPrefix(name, from+"/"), ".tmpl")
		f[path.Join(to, target)], err = source.ReadFile(name)
		return err
	})
}

func (f files) write(dir string) error {
	for name, content := range f {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
