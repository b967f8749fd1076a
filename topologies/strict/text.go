package strict

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const gzipMagic = "\x1f\x8b"

// Unpack undoes gzip, drops a byte-order mark, and turns UTF-16 that has one
// into UTF-8. All other bytes pass unchanged. It goes by content, as a browser
// may unpack a download and leave its name.
func Unpack(file io.Reader) (io.Reader, error) {
	raw := bufio.NewReader(file)
	magic, err := raw.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var unpacked io.Reader = raw
	if string(magic) == gzipMagic {
		if unpacked, err = gzip.NewReader(raw); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop)), nil
}

// ReadText returns a file as [Unpack] gives it, unless that is over most bytes.
// stored gets the bytes as they are on disk. The error does not repeat the path.
func ReadText(path string, most int, stored io.Writer) (text []byte, err error) {
	defer func() {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		} else if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the gzip data is cut short")
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	r, err := Unpack(io.TeeReader(file, stored))
	if err != nil {
		return nil, err
	}
	if text, err = io.ReadAll(io.LimitReader(r, int64(most)+1)); len(text) > most {
		return nil, fmt.Errorf("the file is over the limit of %dMiB", most>>20)
	}
	return text, err
}
