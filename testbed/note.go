package testbed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"

	"rundata/topologies"
)

// notePath is where a cluster's hosts are noted while it lives, so that later
// commands know which engines to ask. A cluster on the current engine has no note.
func (t *Testbed) notePath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "rundata", "hosts", t.name), err
}

func (t *Testbed) noteHosts() error {
	if len(t.named()) == 0 {
		return nil
	}
	path, err := t.notePath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		var lines strings.Builder
		for _, h := range t.named() {
			fmt.Fprintln(&lines, h)
		}
		err = atomicwriter.WriteFile(path, []byte(lines.String()), 0o644)
	}
	if err != nil {
		return fmt.Errorf("note the cluster's hosts: %w", err)
	}
	return nil
}

func (t *Testbed) notedHosts() ([]topologies.Host, error) {
	path, err := t.notePath()
	if err != nil {
		return nil, nil //nolint:nilerr // with no home, there is no note
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	var hosts []topologies.Host
	if err == nil {
		hosts, err = topologies.ParseHosts(strings.Split(strings.TrimSpace(string(text)), "\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("read the hosts of cluster %s from %s: %w", t.name, path, err)
	}
	return hosts, nil
}

// forgetHosts drops the note, unless it has hosts that are not in use.
func (t *Testbed) forgetHosts() error {
	noted, err := t.notedHosts()
	if err != nil || noted == nil || !within(noted, t.named()) {
		return err
	}
	path, err := t.notePath()
	return errors.Join(err, os.RemoveAll(path))
}
