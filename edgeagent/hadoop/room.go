//go:build linux

package hadoop

import (
	"fmt"
	"syscall"
)

const (
	dataDir = "/data"
	// leastRoom is what a DataNode keeps free, and what it sets aside for a write of any size.
	leastRoom = 1<<30 + 128<<20
)

// checkRoom names a cause that a DataNode gives only in its log.
func checkRoom(dir string, least uint64) error {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return fmt.Errorf("measure the disk of %s: %w", dir, err)
	}
	if free := disk.Bavail * uint64(disk.Bsize); free <= least {
		return fmt.Errorf("the Docker host's disk has %d MiB free, and a DataNode stores nothing unless it has over %d MiB", free>>20, least>>20)
	}
	return nil
}
