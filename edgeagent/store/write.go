package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// incoming holds the files that are being written.
const incoming = "/incoming"

// Put stores data on this node's DataNode, replacing whatever is at the path.
func (c *Client) Put(name string, data []byte) error {
	if err := c.hdfs.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return c.replace(name, data, func(string) error { return nil })
}

// Adopt moves a block to this node, given the bytes that a task fetched. The
// path holds the whole block at every instant, and on an error still holds the
// original.
func (c *Client) Adopt(name string, data []byte) error {
	return c.replace(name, data, func(written string) error { return c.compare(name, written) })
}

// RemoveAll deletes a folder, and what writers that died have left.
func (c *Client) RemoveAll(name string) error {
	return errors.Join(c.hdfs.RemoveAll(name), c.hdfs.RemoveAll(incoming))
}

func (c *Client) replace(name string, data []byte, approve func(written string) error) (err error) {
	if err := c.hdfs.MkdirAll(incoming, 0o755); err != nil {
		return err
	}
	temporary := path.Join(incoming, rand.Text())
	defer func() {
		if err != nil {
			_ = c.hdfs.Remove(temporary) // if the NameNode is away, RemoveAll gets it later
		}
	}()
	if err := c.write(temporary, data); err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	if err := approve(temporary); err != nil {
		return err
	}
	return c.hdfs.Rename(temporary, name)
}

func (c *Client) write(name string, data []byte) error {
	c.localOnly = true
	defer func() { c.localOnly = false }()

	// HDFS reserves the declared size, and accepts no less than 1 MiB.
	const mebibyte = 1 << 20
	file, err := c.hdfs.CreateFile(name, 1, int64(len(data)/mebibyte+1)*mebibyte, 0o644)
	if err != nil {
		return err
	}
	for slice := range slices.Chunk(data, 64<<10) { // Write copies its whole argument
		if _, err := file.Write(slice); err != nil {
			return err
		}
	}
	// Closing fails until the DataNode has told the NameNode about the block.
	deadline := time.Now().Add(silence)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := file.Close(); !hdfs.IsErrReplicating(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// compare has each file's DataNode sum its stored checksums, so no data crosses the link.
func (c *Client) compare(original, written string) error {
	wantSize, wantSum, err := c.fingerprint(original)
	if err != nil {
		return err
	}
	size, sum, err := c.fingerprint(written)
	switch {
	case err != nil:
		return err
	case size != wantSize:
		return fmt.Errorf("kept %d bytes of %s, which has %d", size, original, wantSize)
	case !bytes.Equal(sum, wantSum):
		return fmt.Errorf("the bytes kept of %s do not match its checksum", original)
	}
	return nil
}

func (c *Client) fingerprint(name string) (size int64, checksum []byte, err error) {
	file, err := c.hdfs.Open(name)
	if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	if checksum, err = file.Checksum(); err != nil {
		return 0, nil, fmt.Errorf("get the checksum of %s: %w", name, err)
	}
	return file.Stat().Size(), checksum, nil
}
