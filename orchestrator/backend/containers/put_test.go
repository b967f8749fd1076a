package containers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func TestAnUploadKeepsNamesAndBytes(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"year=2025/b c.csv": "\ufeffb\r\n", "a.csv": "a", "_SUCCESS": "", ".a.csv.crc": "x", ".git/HEAD": "x",
	})
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	for _, root := range []string{dir, dir + "/", link} {
		upload, err := UploadFiles(root)
		require.NoError(t, err)
		assert.Equal(t, []string{"a.csv", "year=2025/b c.csv"}, upload.names)
		block, err := upload.read(1)
		require.NoError(t, err)
		assert.Equal(t, "\ufeffb\r\n", string(block))
	}
	upload, err := UploadFiles(filepath.Join(dir, "a.csv"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a.csv"}, upload.names)
}

func TestAnUploadRefusesWhatHDFSCannotHold(t *testing.T) {
	huge := folderWith(t, map[string]string{"huge": "x"})
	require.NoError(t, os.Truncate(filepath.Join(huge, "huge"), int64(maxBlock)+1))
	for want, root := range map[string]string{
		"no colon":      folderWith(t, map[string]string{"12:00.log": "x"}),
		"holds no data": folderWith(t, map[string]string{"empty": ""}),
		"--blocks":      huge,
		"no such file":  filepath.Join(huge, "missing"),
	} {
		_, err := UploadFiles(root)
		require.ErrorContains(t, err, want)
	}
	for _, name := range []string{"/data", "..", ".", "a/../../b"} {
		require.Error(t, CheckHDFSName(name), name)
	}
}
