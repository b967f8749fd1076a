package corpus

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// headSize is how much of a file decides its format.
	headSize = 4096
	// mostLayers stops a file that unpacks to itself.
	mostLayers = 8
)

// signatures names the formats that mimetype does not know, most of them Hadoop's,
// and those that may hold no control byte, for which its word is not taken.
var signatures = map[string]string{
	"SEQ\x06":                "a Hadoop SequenceFile",
	"RCF\x01":                "a Hive RCFile",
	"Obj\x01":                "an Avro file",
	"\xff\x06\x00\x00sNaPpY": "a Snappy file",
	"\x82SNAPPY\x00":         "a Snappy file",
	"\x04\x22\x4d\x18":       "an LZ4 file",
	"\x89LZO\x00":            "an LZO file",
	"\x1f\x9d":               "a compress (.Z) file",
	"%PDF-1.":                "a PDF file",
	"%PDF-2.":                "a PDF file",
	"%!PS-Adobe-":            "a PostScript file",
	`{\rtf1`:                 "an RTF file",
}

// unsigned holds the extensions of packed formats with no signature to rely on. Such a
// name counts only against content that is not plain UTF-8.
var unsigned = strings.Fields(".br .deflate .lz4 .lzma .lzo_deflate .orc .snappy")

// plainText returns the text in a file, or an error that names what it holds instead. It undoes
// each layer of gzip, bzip2 and zlib, drops a byte-order mark, and turns UTF-16 that has one into UTF-8.
func plainText(name string, file io.Reader) (io.Reader, error) {
	for range mostLayers + 1 {
		content, head, err := peek(file)
		if err != nil {
			return nil, err
		}
		switch kind := mimetype.Detect(head); {
		case kind.Is("application/gzip"):
			file, err = gzip.NewReader(content)
		case kind.Is("application/x-bzip2") && hasControls(head): // text may begin with BZh
			file = bzip2.NewReader(content)
		case kind.Is("application/zlib"), bytes.HasPrefix(head, []byte("x\x9c")): // mimetype may miss a tiny one
			file = &zlibStreams{source: content}
		default:
			return decode(name, content)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("it is compressed more than %d times over: unpack it first", mostLayers)
}

func peek(r io.Reader) (_ *bufio.Reader, head []byte, _ error) {
	buffered := bufio.NewReaderSize(r, headSize)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, head, err
}

func decode(name string, content io.Reader) (io.Reader, error) {
	text, head, err := peek(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if format := formatOf(name, head); format != "" {
		return nil, fmt.Errorf("it holds %s, not plain text: unpack or export it first", format)
	}
	if zeros := bytes.Count(head, []byte{0}); zeros > max(2, len(head)/20) { // text may have a stray one
		return nil, errors.New("it is binary, or UTF-16 without a byte-order mark, or UTF-32: save it as UTF-8")
	}
	return text, nil
}

// formatOf names the format that begins with head, or returns "" for text and for what is not known.
func formatOf(name string, head []byte) string {
	for signature, format := range signatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return format
		}
	}
	// Many signatures are a few letters, such as MZ or PAR1, with which text can begin too.
	kind := mimetype.Detect(head)
	if hasControls(head) && kind.Extension() != "" && !isText(kind) {
		return fmt.Sprintf("a %s file (%s)", kind.Extension(), kind)
	}
	extension := strings.ToLower(filepath.Ext(name))
	if slices.Contains(unsigned, extension) && !isUTF8(head) {
		return fmt.Sprintf("a %s file", extension)
	}
	return ""
}

func isText(kind *mimetype.MIME) bool {
	return kind != nil && (kind.Is("text/plain") || isText(kind.Parent()))
}

// controls counts the bytes below a space that are neither white space nor escape, and their distinct values.
func controls(data []byte) (count, distinct int) {
	var seen uint32
	for _, b := range data {
		if b < ' ' && (b < '\t' || b > '\r') && b != '\x1b' {
			count++
			seen |= 1 << b
		}
	}
	return count, bits.OnesCount32(seen)
}

func hasControls(data []byte) bool {
	count, _ := controls(data)
	return count > 0
}

// isUTF8 forgives a character that is cut at either end.
func isUTF8(data []byte) bool {
	const cutBytes = 6
	return len(data)-len(bytes.ToValidUTF8(data, nil)) <= min(cutBytes, len(data)/100)
}

// isBinary tells data of no known format from text in any encoding of one byte or more. Text has
// control bytes too, but either seldom or of few values, as Hive's separators are. In compressed
// data they are a tenth of the bytes, of every value.
func isBinary(data []byte) bool {
	count, distinct := controls(data)
	return count > len(data)/100 && (distinct > 8 || distinct > 3 && !isUTF8(data))
}

// zlibStreams reads streams that follow one another, as in Hadoop's .deflate files
// once they are joined. Package zlib would stop, with no error, after the first.
type zlibStreams struct {
	source *bufio.Reader // zlib reads no further in one of these than it needs
	stream io.Reader
}

func (z *zlibStreams) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if z.stream == nil {
			if _, err := z.source.Peek(1); err != nil {
				return 0, err
			}
			if z.stream, err = zlib.NewReader(z.source); err != nil {
				return 0, err
			}
		}
		if n, err = z.stream.Read(p); errors.Is(err, io.EOF) {
			z.stream, err = nil, nil
		}
	}
	return n, err
}
