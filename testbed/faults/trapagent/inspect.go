//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/store"
	"rundata/testbed/faults/trap"
)

const nameNodeHost = "namenode.rundata"

var auditor = store.Pool{NameNode: fmt.Sprintf("%s:%d", nameNodeHost, hadoop.NameNodePort)}

// Sums reads blocks whole. It gives each one's SHA-256, or why it has none.
func (*Node) Sums(paths []string, sums *[]string) error {
	defer auditor.Empty()
	for _, name := range paths {
		var data []byte
		err := auditor.With(context.Background(), func(c *store.Client) error {
			reader, err := c.Open(name)
			if err != nil {
				return err
			}
			data = make([]byte, reader.Size())
			return reader.ReadBatch(data)
		})
		if err != nil {
			*sums = append(*sums, err.Error())
		} else {
			*sums = append(*sums, fmt.Sprintf("%x", sha256.Sum256(data)))
		}
	}
	return nil
}

// Files gives the length of every HDFS file under a folder. One that is still open has length 0.
func (n *Node) Files(folder string, lengths *map[string]int) error {
	response, err := http.Get(fmt.Sprintf("http://%s:%d/webhdfs/v1%s?op=LISTSTATUS&user.name=root", nameNodeHost, hadoop.WebPort, folder))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("list %s: %s", folder, response.Status)
	}
	var answer struct {
		FileStatuses struct {
			FileStatus []struct {
				PathSuffix, Type string
				Length           int
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return err
	}
	for _, file := range answer.FileStatuses.FileStatus {
		if name := path.Join(folder, file.PathSuffix); file.Type == "FILE" {
			(*lengths)[name] = file.Length
		} else if err := n.Files(name, lengths); err != nil {
			return err
		}
	}
	return nil
}

// Disk counts what is on the node's disk.
func (*Node) Disk(_ trap.Nothing, disk *trap.Disk) error {
	disk.Spills = len(spills())
	return filepath.WalkDir(blocksDir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "blk_") && !strings.HasSuffix(entry.Name(), ".meta") {
			disk.Replicas++
		}
		return err
	})
}

// spills returns a path to each spill file. They have no names of their own.
func spills() (found []string) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "/var/spill/") {
			found = append(found, descriptor)
		}
	}
	return found
}
