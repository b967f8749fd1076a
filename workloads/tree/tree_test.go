package tree

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sample returns a folder with a script and a link to it. A file lies beside the folder.
func sample(t *testing.T) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "tools")
	require.NoError(t, errors.Join(
		os.Mkdir(root, 0o700),
		os.WriteFile(root+"/run", []byte("inside"), 0o700),
		os.WriteFile(root+"/../outside", []byte("outside"), 0o600),
		os.Symlink("run", root+"/alias"),
	))
	return root
}

func TestOnlyLinksWithinTheFolderStayLinks(t *testing.T) {
	root := sample(t)
	require.NoError(t, errors.Join(os.Symlink("../outside", root+"/far"), os.Symlink(root+"/run", root+"/whole")))
	files, err := List(root)
	require.NoError(t, err)
	var packed bytes.Buffer
	_, err = files.Pack(&packed, "/opt/x")
	require.NoError(t, err)

	var got []string
	for archive := tar.NewReader(&packed); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		text, err := io.ReadAll(archive)
		require.NoError(t, err)
		got = append(got, fmt.Sprintf("%s %o %s>%s", header.Name, header.Mode, text, header.Linkname))
	}
	assert.Equal(t, []string{
		"opt/x 700 >", "opt/x/alias 700 >run", "opt/x/far 600 outside>",
		"opt/x/run 700 inside>", "opt/x/whole 700 inside>",
	}, got)
}

func TestTheDigestFollowsContentAndNotTime(t *testing.T) {
	digest := func(change func(root string) error) string {
		root := sample(t)
		require.NoError(t, change(root))
		files, err := List(root)
		require.NoError(t, err)
		sum, err := files.Digest()
		require.NoError(t, err)
		return sum
	}
	same := digest(func(string) error { return nil })
	old := time.Unix(9, 0)
	assert.Equal(t, same, digest(func(root string) error { return os.Chtimes(root+"/run", old, old) }))
	assert.NotEqual(t, same, digest(func(root string) error { return os.WriteFile(root+"/run", []byte("INSIDE"), 0) }))
	assert.NotEqual(t, same, digest(func(root string) error { return os.Chmod(root+"/run", 0o600) }))
	assert.NotEqual(t, same, digest(func(root string) error { return os.Rename(root+"/alias", root+"/again") }))
}

func TestWhatCannotBeCopiedIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(root string) error{
		"tools does not exist": os.RemoveAll,
		"is a link to gone":    func(root string) error { return os.Symlink("gone", root+"/link") },
		"leads back":           func(root string) error { return os.Symlink("..", root+"/up") },
		"over 1GiB":            func(root string) error { return os.Truncate(root+"/run", MaxBytes+1) },
	} {
		root := sample(t)
		require.NoError(t, spoil(root))
		_, err := List(root)
		require.ErrorContains(t, err, want)
	}
}
