package workloads

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDefaultEngineAndImageAreNotSaved(t *testing.T) {
	s, err := Load("paper-high", []string{"engine=agent", "image.python=false"})
	require.NoError(t, err)
	assert.NotEmpty(t, s.Published)
	text, err := s.YAML()
	require.NoError(t, err)
	assert.NotRegexp(t, "engine|image", string(text))
}

func TestASavedImageLoadsAgainEvenIfItsFilesHaveChanged(t *testing.T) {
	dir := t.TempDir()
	script, first, saved := dir+"/x.py", dir+"/mine.yaml", filepath.Join(t.TempDir(), "saved.yaml")
	const keys = "engine: spark\nimage: {python: True, files: [{from: x.py, to: /opt/}], run: \"a\\n b\\n\"}"
	require.NoError(t, os.WriteFile(script, []byte("pass"), 0o644))
	require.NoError(t, os.WriteFile(first, []byte(least+keys), 0o644))
	s, err := Load(first, nil)
	require.NoError(t, err)
	require.Len(t, s.Image.Files, 1)
	file := ImageFile{From: script, To: "/opt/x.py", SHA256: s.Image.Files[0].SHA256}
	assert.Equal(t, Image{Python: true, Files: []ImageFile{file}, Run: "a\n b\n"}, s.Image)

	text, err := s.YAML()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(saved, text, 0o644))
	again := func() Scenario {
		loaded, err := Load(saved, nil)
		require.NoError(t, err)
		return loaded
	}
	assert.Equal(t, s, again())
	require.NoError(t, os.WriteFile(script, []byte("edited"), 0o644))
	require.ErrorContains(t, again().Image.Files[0].Stale, "x.py has changed")
	require.NoError(t, os.Remove(script))
	require.ErrorContains(t, again().Image.Files[0].Stale, "x.py does not exist")
	_, err = Load(first, nil)
	require.ErrorContains(t, err, "image.files.0.from: "+script+" does not exist")
}

func TestABadEngineOrImageIsRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"engine: flink":                               "agent, spark",
		"image: python":                               "expected a mapping",
		"image: {python: 3.11}":                       "true, false",
		"image: {run: ' '}":                           "the text is empty",
		"image: {files: [{from: a}]}":                 "to",
		"image: {files: [{from: a, to: opt}]}":        "not an absolute path",
		"image: {files: [{from: a, to: /x/../job/}]}": "makes its own /job",
	} {
		_, err := parse(least + keys)
		require.ErrorContains(t, err, want, keys)
	}
}
