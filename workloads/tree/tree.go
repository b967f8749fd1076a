// Package tree reads a file or folder that a scenario puts in its image. Start with [List].
package tree

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// The most that one tree may hold.
const (
	MaxBytes   = 1 << 30
	MaxEntries = 100_000
)

// Tree is a file, or a folder with all that is in it.
type Tree struct {
	root    string
	entries []entry
	bytes   int64
}

type entry struct {
	// name is from the root, which is ".".
	name string
	info fs.FileInfo
	// link is the target of a link that stays one.
	link string
}

// List finds what is at a path without reading it, so that too much is refused quickly.
// A relative link within the folder stays a link. Any other is replaced by what it leads to.
func List(root string) (*Tree, error) {
	t := &Tree{root: root}
	if err := t.add(".", nil); err != nil {
		return nil, err
	}
	return t, nil
}

// IsFolder reports whether the root is one.
func (t *Tree) IsFolder() bool { return t.entries[0].info.IsDir() }

func (t *Tree) path(name string) string { return filepath.Join(t.root, name) }

func (t *Tree) add(name string, above []fs.FileInfo) error {
	at := t.path(name)
	target, _ := os.Readlink(at)
	info, err := os.Stat(at)
	switch {
	case errors.Is(err, fs.ErrNotExist) && target != "":
		return fmt.Errorf("%s is a link to %s, which does not exist", at, target)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist", at)
	case err != nil:
		return err
	case len(t.entries) == MaxEntries:
		return fmt.Errorf("%s has over %d files and folders, which is the limit", t.root, MaxEntries)
	case name != "." && t.staysWithin(name, target, info):
		t.entries = append(t.entries, entry{name, info, target})
		return nil
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return fmt.Errorf("%s leads back to a folder that holds it", at)
	case !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file, a folder or a link", at)
	}
	t.entries = append(t.entries, entry{name: name, info: info})
	if !info.IsDir() {
		if t.bytes += info.Size(); t.bytes > MaxBytes {
			return fmt.Errorf("%s holds over 1GiB, which is the limit", t.root)
		}
		return nil
	}
	children, err := os.ReadDir(at)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := t.add(path.Join(name, child.Name()), append(above, info)); err != nil {
			return err
		}
	}
	return nil
}

// staysWithin reports whether a link would lead to the same file in a copy of the tree.
func (t *Tree) staysWithin(name, target string, leadsTo fs.FileInfo) bool {
	within := path.Join(path.Dir(name), target)
	if target == "" || path.IsAbs(target) || !filepath.IsLocal(within) {
		return false
	}
	info, err := os.Stat(t.path(within))
	return err == nil && os.SameFile(info, leadsTo)
}

// Digest is the SHA-256 of the names, modes and contents. Times and owners do not count.
func (t *Tree) Digest() (string, error) { return t.Pack(io.Discard, ".") }

// Pack writes a tar archive with the root at a new path, and returns the digest of what it wrote.
func (t *Tree) Pack(w io.Writer, to string) (string, error) {
	archive, digest := tar.NewWriter(w), sha256.New()
	for _, e := range t.entries {
		// The time is kept, since Python's compiled files hold that of their source.
		header := &tar.Header{
			Name: path.Join(".", to, e.name), Mode: int64(e.info.Mode().Perm()), ModTime: e.info.ModTime(),
			Format: tar.FormatGNU,
		}
		switch {
		case e.link != "":
			header.Typeflag, header.Linkname = tar.TypeSymlink, e.link
		case e.info.IsDir():
			header.Typeflag = tar.TypeDir
		default:
			header.Typeflag, header.Size = tar.TypeReg, e.info.Size()
		}
		fmt.Fprintf(digest, "%q %c %o %d %q\n", e.name, header.Typeflag, header.Mode, header.Size, e.link)
		err := archive.WriteHeader(header)
		if err == nil && header.Typeflag == tar.TypeReg {
			err = copyFile(io.MultiWriter(archive, digest), t.path(e.name), header.Size)
		}
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), archive.Close()
}

func copyFile(w io.Writer, from string, size int64) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = io.CopyN(w, file, size); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s changed while it was read", from)
	}
	return err
}
