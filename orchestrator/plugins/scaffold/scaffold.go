// Package scaffold writes the folder that a policy's author starts from: a
// working policy, its test, and a copy of the API, since the module has no
// address to fetch it from. See [New], and the folders golang and python.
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

	"rundata/orchestrator/policy"
)

// The patterns name each kind of file, to leave out the caches of Python's tools.
//
//go:embed golang/*.go golang/*.txt golang/*.tmpl
//go:embed python/*.py python/*.txt python/*.toml python/*.tmpl
//go:embed python/rundata/*.py python/rundata/policy/*.py python/rundata/policy/v1/*.py*
var starters embed.FS

// validName keeps clear of the characters that --policy gives a meaning.
var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)

// files maps the slash-separated paths in a new folder to their contents.
type files map[string][]byte

// New writes a policy called name, in the language "go" or "python", into the
// folder dir itself. That must be empty or missing: New never overwrites.
func New(dir, name, language string) error {
	if err := create(dir, name, language); err != nil {
		return fmt.Errorf("create policy %q: %w", name, err)
	}
	return nil
}

func create(dir, name, language string) error {
	if !validName.MatchString(name) {
		return errors.New("a name is letters, digits, dots, hyphens and underscores, and starts with no dot or hyphen")
	}
	all, err := gather(language)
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

func gather(language string) (files, error) {
	all := files{}
	switch strings.ToLower(language) {
	case "go":
		if err := errors.Join(all.add(starters, "golang", "."), all.add(policy.Source, ".", "sdk/orchestrator/policy")); err != nil {
			return nil, err
		}
		all.finishGoModule()
		return all, nil
	case "python":
		return all, all.add(starters, "python", ".")
	}
	return nil, fmt.Errorf("unknown language %q: use go or python", language)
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

// finishGoModule makes the copy of the API the module rundata, and the folder a
// module that requires it. A file named go.mod could not have been embedded.
func (f files) finishGoModule() {
	f["sdk/go.mod"], f["go.sum"] = f["go.mod.txt"], f["go.sum.txt"]
	f["go.mod"] = append(bytes.Replace(f["go.mod.txt"], []byte("module rundata"), []byte("module mypolicy"), 1),
		"\nrequire rundata v0.0.0\n\nreplace rundata => ./sdk\n"...)
	for name := range f {
		inSDK := strings.HasPrefix(name, "sdk/")
		if path.Ext(name) == ".txt" || inSDK && (strings.HasSuffix(name, "_test.go") || path.Base(name) == "source.go") {
			delete(f, name)
		}
	}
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
