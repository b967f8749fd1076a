package scaffold

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNewNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, New(dir, "mine", "python"), "an empty folder will do")
	main := filepath.Join(dir, "main.py")
	require.NoError(t, os.WriteFile(main, []byte("my work"), 0o644))

	require.ErrorContains(t, New(dir, "mine", "python"), "already exists")
	require.ErrorContains(t, New(dir, "mine", "go"), "already exists")
	require.ErrorContains(t, New(main, "mine", "go"), "not a directory")
	assert.Equal(t, "my work", read(t, main))
	assert.NoFileExists(t, filepath.Join(dir, "main.go"))
}

func TestBadInputWritesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	require.ErrorContains(t, New(dir, "mine", "rust"), `unknown language "rust": use go or python`)
	for _, name := range []string{"", "..", "-x", "a/b", "c++", "a:b", "a\nb"} {
		require.ErrorContains(t, New(dir, name, "go"), "a name is", name)
	}
	assert.NoDirExists(t, dir)
}

func TestTheGoCopyIsThePackageItself(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, New(dir, "größe-2", "Go"))
	assert.Contains(t, read(t, dir, "README.md"), "# größe-2\n")
	assert.Contains(t, read(t, dir, ".gitignore"), ".build")
	for _, name := range []string{"policy.go", "serve.go", "policyv1/policy.proto"} {
		assert.Equal(t, read(t, "../../policy", name), read(t, dir, "sdk/orchestrator/policy", name))
	}
	assert.NoFileExists(t, filepath.Join(dir, "sdk/orchestrator/policy/source.go"))
}

func TestTheGoModuleHasOurVersions(t *testing.T) {
	direct := regexp.MustCompile(`(?m)^(?:go \S+|\t\S+ v\S+)$`).FindAllString(read(t, "golang/go.mod.txt"), -1)
	require.NotEmpty(t, direct)
	for _, line := range direct {
		assert.Contains(t, read(t, "../../../go.mod"), line, "run scripts/generate.sh")
	}
}

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}
