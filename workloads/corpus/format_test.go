package corpus

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/zlib"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func plainSample(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/plain.txt")
	require.NoError(t, err)
	require.Len(t, bytes.Fields(text), 10_000)
	return string(text)
}

// written returns what write writes.
func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func through(w io.WriteCloser, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	return w.Close()
}

func zlibbed(t *testing.T, text string) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return through(zlib.NewWriter(w), text) })
}

func TestCompressedFilesGiveTheirText(t *testing.T) {
	plain := plainSample(t)
	want := textOf(t, "testdata/plain.txt")
	for _, name := range []string{"part-00000.deflate", "part-00001", "twice.gz.gz"} {
		assert.Equal(t, want, textOf(t, "testdata/"+name), name)
	}
	files := tree{
		"joined.deflate": zlibbed(t, plain[:999]) + zlibbed(t, "") + zlibbed(t, plain[999:]),
		"mixed":          gzipped(t, zlibbed(t, bom+plain)),
		"misnamed.zip":   plain,
		"undone.snappy":  plain,
	}
	enter(t, files)
	for name := range files {
		assert.Equal(t, want, textOf(t, name), name)
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	plain := plainSample(t)
	folder := fstest.MapFS{"plain.txt": {Data: []byte(plain)}}
	tarred := written(t, func(w io.Writer) error { return tar.NewWriter(w).AddFS(folder) })
	zipped := written(t, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		require.NoError(t, archive.AddFS(folder))
		return archive.Close()
	})
	picture := written(t, func(w io.Writer) error { return png.Encode(w, image.NewGray(image.Rect(0, 0, 9, 9))) })
	headerless := written(t, func(w io.Writer) error {
		deflater, err := flate.NewWriter(w, flate.BestSpeed)
		require.NoError(t, err)
		return through(deflater, plain)
	})
	noise := make([]byte, 200)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	deep := plain
	for range mostLayers + 1 {
		deep = gzipped(t, deep)
	}
	packed := zlibbed(t, plain)

	for _, c := range []struct{ name, content, want string }{
		{"a", tarred, "a .tar file"},
		{"a.txt", gzipped(t, tarred), "a .tar file"},
		{"a", zipped, "a .zip file"},
		{"a", picture, "a .png file"},
		{"a", "PAR1\x15\x00\x15\x08" + plain, "a .parquet file"},
		{"a", "SEQ\x06\x19org.apache.hadoop.io.Text" + plain, "a Hadoop SequenceFile"},
		{"a", "\xff\x06\x00\x00sNaPpY\x01" + plain, "a Snappy file"},
		{"a", "\xfd7zXZ\x00" + headerless, "a .xz file"},
		{"a", "%PDF-1.4\n" + plain, "a PDF file"},
		{"a.snappy", headerless, "a .snappy file"},
		{"a", headerless, "binary data"},
		{"a", string(noise), "binary data"},
		{"a", strings.Repeat(plain, 11) + packed, "binary data"},
		{"a", deep, "compressed more than 8 times"},
		{"a", packed[:len(packed)/2], "cut short"},
		{"a", packed + "more", "zlib: invalid header"},
	} {
		enter(t, tree{c.name: c.content})
		_, err := Open(t.Context(), []string{c.name}, 1)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTextThatLooksLikeSomethingElseIsText(t *testing.T) {
	texts := []string{
		"caf\xe9 cr\xe8me \x93br\xfbl\xe9e\x94\r\n\x1a",    // Windows-1252, ended as DOS does
		"\x93\xfa\x96\x7b\x8c\xea \x82\xc5\x82\xb7",        // Shift JIS
		strings.Repeat("1\x01caf\xe9\x01a\x02b\x03c\n", 9), // a Hive table
		"\x1b[31mred\x1b[0m b\bbo\bol\bld\bd\a\f\v",        // a terminal's log
		"A PDF file begins with %PDF-1.4",
	}
	for start := range strings.FieldsSeq("MZ BM BZh PAR1 ID3 GIF89a OTTO FLV x^ x SEQ ORC MThd 070701 #EXTM3U <html> {}") {
		texts = append(texts, start+" is how this text begins")
	}
	for _, text := range texts {
		enter(t, tree{"a": text + "\n"})
		assert.Equal(t, text+"\n", textOf(t, "a"))
	}
}
