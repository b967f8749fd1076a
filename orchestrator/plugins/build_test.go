//go:build unix

package plugins

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func save(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o777))
}

// fix builds a policy as a new command would.
func fix(t *testing.T, builds *Builds, path string) (Spec, uint64) {
	t.Helper()
	t.Cleanup(builds.Remove)
	spec, err := Parse(path)
	require.NoError(t, err)
	spec = builds.Fix(t.Context(), spec)
	digest, err := spec.Built()
	require.NoError(t, err)
	return spec, digest
}

func printedBy(t *testing.T, spec Spec) string {
	t.Helper()
	cmd, err := spec.command()
	require.NoError(t, err)
	text, err := cmd.CombinedOutput()
	require.NoError(t, err, string(text))
	return string(text)
}

// Each program prints a word from a module that it reaches through the link lib.
func TestAnEditThroughALinkWaitsForTheNextCommand(t *testing.T) {
	for language, c := range map[string]struct {
		files        map[string]string
		module, text string
	}{
		"go": {map[string]string{
			"go.mod":  "module p\n\ngo 1.21\n",
			"main.go": "package main\nimport \"p/lib\"\nfunc main() { print(lib.Word) }",
		}, "word.go", "package lib\nconst Word = "},
		"python": {map[string]string{
			"requirements.txt": "", ".venv/installed-requirements.txt": "", "data.txt": "",
			"main.py": "import os, lib.word\nprint(lib.word.WORD, end=open(os.path.dirname(__file__) + '/data.txt').read())",
		}, "word.py", "WORD = "},
	} {
		t.Run(language, func(t *testing.T) {
			dir, shared := t.TempDir(), t.TempDir()
			for name, text := range c.files {
				save(t, filepath.Join(dir, name), text)
			}
			if language == "python" {
				require.NoError(t, exec.Command("python3", "-m", "venv", "--without-pip", filepath.Join(dir, ".venv")).Run())
			}
			require.NoError(t, os.Symlink(shared, filepath.Join(dir, "lib")))
			require.NoError(t, os.Symlink(dir, filepath.Join(shared, "loop")))
			save(t, filepath.Join(shared, c.module), c.text+`"old"`)

			var builds Builds
			before, digest := fix(t, &builds, dir)
			_, unchanged := fix(t, &Builds{}, dir)
			assert.Equal(t, digest, unchanged)

			save(t, filepath.Join(shared, c.module), c.text+`"new"`)
			after, changed := fix(t, &Builds{}, dir)
			assert.NotEqual(t, digest, changed)
			assert.Equal(t, "new", printedBy(t, after))
			assert.Equal(t, "old", printedBy(t, before))
			withOptions, _ := fix(t, &builds, dir+"+:key=value")
			assert.Equal(t, "old", printedBy(t, withOptions))

			builds.Remove()
			assert.NoDirExists(t, before.build.private.path)
		})
	}
}

func TestAnExecutableThatChangesFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy")
	save(t, path, "#!/bin/sh\nprintf old")
	spec, _ := fix(t, &Builds{}, path)
	assert.Equal(t, "old", printedBy(t, spec))
	save(t, path, "#!/bin/sh\nprintf newer")
	_, err := Start(t.Context(), spec, 1, false)
	assert.ErrorContains(t, err, "has changed since the command began")
}
