package starter

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/workloads"
)

func TestEveryExampleInTheCommentsWorks(t *testing.T) {
	text := regexp.MustCompile(`(?m)^#(\w|  )`).ReplaceAllString(scenario, "$1")
	require.NoError(t, compileSchema(t).Validate(parse(t, text)))
	path := filepath.Join(t.TempDir(), "all.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	points, err := workloads.LoadSweep(path, nil)
	require.NoError(t, err)
	s := points[0]
	assert.Equal(t, []int{2, 5, 4, 2, 7, 1}, []int{len(points), s.Repeat, len(s.Workloads), len(s.Jobs.Stages), len(s.Events), len(s.Expect)})
}

func TestWriteReplacesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new folder")
	first, schema := filepath.Join(dir, "été 1.yaml"), filepath.Join(dir, SchemaFile)
	stale, err := Write(first)
	require.NoError(t, err)
	assert.False(t, stale)
	loaded, err := workloads.Load(first, nil)
	require.NoError(t, err)
	assert.Equal(t, "été 1", loaded.Name)
	assert.Contains(t, readFile(t, first), "$schema="+SchemaFile+"\n")
	assert.Equal(t, Schema, readFile(t, schema))

	stale, err = Write(filepath.Join(dir, "second.yml"))
	require.NoError(t, err)
	assert.False(t, stale)

	for _, path := range []string{first, schema} {
		require.NoError(t, os.WriteFile(path, []byte("edited"), 0o644))
	}
	_, err = Write(first)
	require.ErrorContains(t, err, "exists already")
	stale, err = Write(filepath.Join(dir, "third.yaml"))
	require.NoError(t, err)
	assert.True(t, stale)
	assert.Equal(t, []string{"edited", "edited"}, []string{readFile(t, first), readFile(t, schema)})
}

func TestWriteRefusesANameThatWouldNotLoad(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]string{"a&b.yaml": "not safe as a file name", "mine.yaml.gz": "end it in .yaml", "sub/": "end it in .yaml"} {
		_, err := Write(dir + "/" + name)
		require.ErrorContains(t, err, want)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
