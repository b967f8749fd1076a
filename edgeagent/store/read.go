//go:build linux

package store

import (
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// Reader reads one block from start to end.
type Reader struct {
	client *Client
	path   string
	file   *hdfs.FileReader
	offset int64
}

// Open looks a block up. Its connection closes when the client goes back to its pool.
func (c *Client) Open(path string) (*Reader, error) {
	file, err := c.hdfs.Open(path)
	if err != nil {
		return nil, err
	}
	return &Reader{client: c, path: path, file: file}, nil
}

// Size is the block's length.
func (r *Reader) Size() int64 { return r.file.Stat().Size() }

// Source is the address of the DataNode that the last batch came from.
func (r *Reader) Source() string { return r.client.dialled }

// Located is when the NameNode had said where the block is. The first batch asks it.
func (r *Reader) Located() time.Time { return r.client.dialledAt }

// LongestSilence is the longest that it has waited for the DataNode since.
func (r *Reader) LongestSilence() time.Duration { return r.client.watch.Longest() }

// Remote reports whether that DataNode is another node's.
func (r *Reader) Remote() bool { return r.client.dialled != r.client.pool.Self }

// ReadBatch fills batch, which must not reach past the end of the block. The
// library can hand over unverified bytes just before it reports a broken
// connection, so only a block that was read to its end can be trusted.
func (r *Reader) ReadBatch(batch []byte) error {
	n, err := io.ReadFull(r.file, batch)
	if err != nil && r.offset == 0 && n == 0 && !timedOut(err) {
		// A move may have replaced the file between the look-up and the connection.
		if r.file, err = r.client.hdfs.Open(r.path); err != nil {
			return err
		}
		n, err = io.ReadFull(r.file, batch)
	}
	r.offset += int64(n)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return fmt.Errorf("read %s at byte %d: %w", r.path, r.offset, err)
	}
	return nil
}

func timedOut(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Timeout()
}
