package shuffle

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"rundata/workloads/wordcount"
)

// bufferBytes is how much is read or written at a time.
const bufferBytes = 64 << 10

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferBytes) }}

// buffered gives write a buffer in front of w, and flushes it.
func buffered(w io.Writer, write func(*bufio.Writer) error) error {
	out := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	out.Reset(struct{ io.Writer }{w}) // without w's ReadFrom, which would bypass the buffer
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

func writeRecord(out *bufio.Writer, r record) (size int, _ error) {
	return out.Write(wordcount.AppendRecord(out.AvailableBuffer(), r.key, r.count))
}

var errCutShort = errors.New("the records are cut short or damaged")

// recordReader decodes records of any length from a stream.
type recordReader struct {
	source io.Reader
	buffer []byte
	unread []byte // within buffer
	// offset is the size of the records that it has returned.
	offset int64
}

func newRecordReader(source io.Reader, bufferSize int) *recordReader {
	return &recordReader{source: source, buffer: make([]byte, bufferSize)}
}

// next lends a key until the next call. The error is io.EOF after the last record.
func (r *recordReader) next() (key []byte, count uint64, _ error) {
	for {
		if key, count, size := wordcount.ReadRecord(r.unread); size > 0 {
			r.unread = r.unread[size:]
			r.offset += int64(size)
			return key, count, nil
		}
		if err := r.fill(); err != nil {
			return nil, 0, err
		}
	}
}

func (r *recordReader) fill() error {
	if len(r.unread) == len(r.buffer) {
		r.buffer = make([]byte, 2*len(r.buffer))
	}
	kept := copy(r.buffer, r.unread)
	read, err := io.ReadAtLeast(r.source, r.buffer[kept:], 1)
	r.unread = r.buffer[:kept+read]
	if errors.Is(err, io.EOF) && kept > 0 {
		return errCutShort
	}
	return err
}
