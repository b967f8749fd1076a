package plugins

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// pipe copies a child's output to a sink. Unlike io.Copy, it can be asked to
// catch up, so that what a policy wrote before it answered is never missed.
type pipe struct {
	sink io.Writer

	mu     sync.Mutex // guards sink and buffer
	buffer []byte
	file   *os.File
	raw    syscall.RawConn
}

// open starts copying and returns the end for the child.
func (p *pipe) open() (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if p.raw, err = reader.SyscallConn(); err != nil {
		return nil, errors.Join(err, reader.Close(), writer.Close())
	}
	p.file, p.buffer = reader, make([]byte, 64<<10) // One read empties a full pipe.
	go func() {
		for ended := false; !ended; {
			err := p.raw.Read(func(fd uintptr) bool {
				n, err := p.copyOnce(fd)
				ended = n == 0
				return !errors.Is(err, syscall.EAGAIN)
			})
			ended = ended || err != nil
		}
	}()
	return writer, nil
}

func (p *pipe) copyOnce(fd uintptr) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n, err := readNow(fd, p.buffer)
	if n > 0 {
		_, _ = p.sink.Write(p.buffer[:n]) // A closed terminal is no reason to stall the policy.
	}
	return n, err
}

// catchUp returns once the sink has all that has been written so far.
func (p *pipe) catchUp() {
	if p.raw != nil {
		_ = p.raw.Control(func(fd uintptr) { _, _ = p.copyOnce(fd) })
	}
}

// Write takes the output that go-plugin carries over gRPC instead.
func (p *pipe) Write(text []byte) (int, error) {
	p.catchUp()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sink.Write(text)
}

func (p *pipe) close() {
	if p.file != nil {
		p.catchUp()
		_ = p.file.Close()
	}
}
