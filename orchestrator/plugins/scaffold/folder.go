package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// backupFolder is hidden, so that neither Go nor Python takes what it holds for source.
const backupFolder = ".before-update"

// folder is a policy's folder on the disk. Its methods take slash-separated paths within it.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

func (f folder) read(name string) (content []byte, exists bool, err error) {
	content, err = os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return content, err == nil, err
}

// language also makes sure that the folder is a policy with a copy of the API.
func (f folder) language() (language, error) {
	if _, err := os.ReadDir(string(f)); err != nil {
		return language{}, err
	}
	isGo, isPython := f.has("go.mod"), f.has("main.py")
	switch {
	case isGo && isPython:
		return language{}, errors.New("the folder holds both go.mod and main.py, so its language is unclear")
	case isGo:
		return golang, requireGoCopy(f)
	case isPython && f.has("rundata/policy"):
		return python, nil
	case isPython:
		return language{}, errors.New("the folder has no copy of the API in rundata/policy")
	}
	return language{}, errors.New("the folder holds neither go.mod nor main.py; " +
		"give one that `rundata policy new` made")
}

// refuseLinks keeps an update from changing what other folders may share.
func (f folder) refuseLinks(name string) error {
	for ; name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(f.path(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link, and what it leads to may be shared; put a copy in its place", name)
		}
	}
	return nil
}

// apply makes a change, and notes in it where the backup went.
func (f folder) apply(change *Change) (err error) {
	if change.needsBackup {
		if change.Backup, err = f.backUp(change.Path, change.before); err != nil {
			return err
		}
	}
	if change.Action == Removed {
		return os.Remove(f.path(change.Path))
	}
	return f.replace(change.Path, change.after)
}

// backUp never overwrites an earlier backup of something else.
func (f folder) backUp(name string, content []byte) (string, error) {
	backup := path.Join(backupFolder, name)
	for number := 2; ; number++ {
		earlier, exists, err := f.read(backup)
		if err != nil {
			return "", err
		}
		if !exists || bytes.Equal(earlier, content) {
			return backup, f.write(backup, content, f.mode(name))
		}
		backup = fmt.Sprintf("%s/%s.%d", backupFolder, name, number)
	}
}

func (f folder) replace(name string, content []byte) error {
	return f.write(name, content, f.mode(name))
}

// write leaves the whole file, or the one that was there.
func (f folder) write(name string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o755); err != nil {
		return err
	}
	return atomicwriter.WriteFile(f.path(name), content, mode)
}

// mode is the file's own, or that of a new one.
func (f folder) mode(name string) fs.FileMode {
	if info, err := os.Stat(f.path(name)); err == nil {
		return info.Mode().Perm()
	}
	return 0o644
}
