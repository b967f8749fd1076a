//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"rundata/testbed/faults/trap"
)

const (
	// smallDisk is a file system of the container's own, which can really be filled.
	smallDisk = "/dev/shm"
	blocksDir = smallDisk + "/blocks"
	filler    = smallDisk + "/filler"
)

// testSettings lets a DataNode use so small a disk, and has it told of deletions
// every second, not every third.
const testSettings = `
<property><name>dfs.blocksize</name><value>2m</value></property>
<property><name>dfs.datanode.round-robin-volume-choosing-policy.additional-available-space</name><value>0</value></property>
<property><name>dfs.heartbeat.interval</name><value>1s</value></property>
<property><name>dfs.namenode.redundancy.interval.seconds</name><value>1s</value></property>
</configuration>`

var reportInterval = regexp.MustCompile(`(dfs.blockreport.intervalMsec</name><value>)\d+`)

// useSmallDisk puts the DataNode's blocks there, unless an earlier agent has.
func useSmallDisk() error {
	const site = "/etc/hadoop/hdfs-site.xml"
	settings, err := os.ReadFile(site)
	if err != nil || bytes.Contains(settings, []byte(testSettings)) {
		return err
	}
	// The image's own setting is hastened, so that the tests fail without it.
	settings = reportInterval.ReplaceAll(settings, []byte("${1}1000"))
	return errors.Join(
		os.Mkdir(blocksDir, 0o700),
		os.Symlink(blocksDir, "/data/blocks"),
		os.WriteFile(site, bytes.Replace(settings, []byte("</configuration>"), []byte(testSettings), 1), 0o644))
}

// FillDisk fills the DataNode's disk to the last page, or empties it again.
func (*Node) FillDisk(fill bool, _ *trap.Nothing) error {
	if !fill {
		return os.Remove(filler)
	}
	file, err := os.OpenFile(filler, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	for zeros := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(zeros)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	}
	return err
}

// Die kills the agent.
func (*Node) Die(trap.Nothing, *trap.Nothing) error {
	return syscall.Kill(os.Getpid(), syscall.SIGKILL)
}

// KillDaemon kills the "DataNode" or the "NameNode", and waits until it is gone.
func (*Node) KillDaemon(class string, _ *trap.Nothing) error {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if words, _ := os.ReadFile(process + "/cmdline"); !bytes.Contains(words, []byte("."+class+"\x00")) {
			continue
		}
		pid, _ := strconv.Atoi(filepath.Base(process))
		for syscall.Kill(pid, syscall.SIGKILL) == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return nil
	}
	return fmt.Errorf("no %s is running", class)
}

// FlipMarked changes a bit of the byte that a trap marked.
func (n *Node) FlipMarked(trap.Nothing, *trap.Nothing) error { //nolint:unparam // net/rpc wants an error
	*n.marked ^= 1
	return nil
}

// FlipSpilled changes a bit of a byte in the one spill file.
func (*Node) FlipSpilled(at int64, _ *trap.Nothing) error {
	return withSpill(func(file *os.File) error {
		var b [1]byte
		if _, err := file.ReadAt(b[:], at); err != nil {
			return err
		}
		_, err := file.WriteAt([]byte{b[0] ^ 1}, at)
		return err
	})
}

// TruncateSpilled cuts the one spill file short.
func (*Node) TruncateSpilled(at int64, _ *trap.Nothing) error {
	return withSpill(func(file *os.File) error { return file.Truncate(at) })
}

func withSpill(change func(*os.File) error) error {
	found := spills()
	if len(found) != 1 {
		return fmt.Errorf("the agent has %d spill files", len(found))
	}
	file, err := os.OpenFile(found[0], os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(change(file), file.Close())
}
