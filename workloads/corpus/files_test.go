package corpus

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"rundata/workloads/wordcount"
)

const (
	sample = "the café\nand the sea\n"
	bom    = "\ufeff"
)

// tree maps names to the text of files.
type tree map[string]string

// enter makes a folder of these files the working one.
func enter(t *testing.T, files tree) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o750))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func mustOpen(t *testing.T, blocks int, paths ...string) *Files {
	t.Helper()
	f, err := Open(t.Context(), paths, blocks)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f
}

func textOf(t *testing.T, paths ...string) string {
	t.Helper()
	return string(read(t, mustOpen(t, 1, paths...), 0))
}

func countBlocks(t *testing.T, c Corpus) wordcount.Counts {
	t.Helper()
	counts := wordcount.Counts{}
	for i := range c.Blocks() {
		counts.AddPlain(read(t, c, i))
	}
	return counts
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func encoded(t *testing.T, e encoding.Encoding) string {
	t.Helper()
	text, err := e.NewEncoder().String(sample)
	require.NoError(t, err)
	return text
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, files := range map[string]tree{
		"clean":                {"a.txt": sample},
		"CRLF":                 {"a.txt": strings.ReplaceAll(sample, "\n", "\r\n")},
		"CR":                   {"a.txt": strings.ReplaceAll(sample, "\n", "\r")},
		"byte-order marks":     {"a": bom + "the café\n", "b": bom + "and the sea\n", "c": bom},
		"no last line end":     {"a": "the café", "b": "and the", "c": "sea"},
		"empty files":          {"a": "", "b": sample, "c": "", "d.gz": gzipped(t, "")},
		"spaces and accents":   {"mes écrits/l'été [1] *.txt": sample},
		"gzip":                 {"a.txt.gz": gzipped(t, bom+sample)},
		"gzip by another name": {"a.txt": gzipped(t, sample)},
		"gzip already undone":  {"a.txt.gz": sample},
		"joined gzip files":    {"a.gz": gzipped(t, sample[:2]) + gzipped(t, sample[2:])},
		"UTF-16LE":             {"a": encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		"UTF-16BE":             {"a": encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"hidden files":         {"a": sample, ".DS_Store": "x", ".git/HEAD": "x", "b/Thumbs.db": "x", "desktop.ini": "x"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files)
			for _, blocks := range []int{1, 2, 5, 100} {
				want := wordcount.Counts{"the": 2, "café": 1, "and": 1, "sea": 1}
				assert.Equal(t, want, countBlocks(t, mustOpen(t, blocks, ".")), "%d blocks", blocks)
			}
		})
	}
}

func TestOtherBytesPassUnchanged(t *testing.T) {
	const text = "caf\xe9 a\x00b \xff\xfe " + bom + "x\n"
	enter(t, tree{"a": text, "b": bom + text, "c": "1"})
	assert.Equal(t, text+text+"1\n", textOf(t, "."))
}

func TestOrderIsAsNamedThenByName(t *testing.T) {
	enter(t, tree{"z": "1", "d/c": "4", "d/b/x": "3", "d/a": "2", ".named": "5"})
	assert.Equal(t, "1\n2\n3\n4\n5\n", textOf(t, "z", "d/", ".named"))
}

func TestLinksAreFollowedAndEachFileReadOnce(t *testing.T) {
	enter(t, tree{"d/a": "1", "elsewhere/deep/b": "2", "elsewhere/c": "3"})
	require.NoError(t, os.Symlink("a", "d/again"))
	require.NoError(t, os.Symlink("../elsewhere/deep", "d/far"))
	absolute, err := filepath.Abs("d/a")
	require.NoError(t, err)
	assert.Equal(t, "1\n2\n", textOf(t, "d", "d/a", "./d", absolute))
	assert.Equal(t, "3\n2\n", textOf(t, "d/far/.."))
}

func TestRefusals(t *testing.T) {
	const wide = `read "./a": it is binary, or UTF-16 without a byte-order mark, or UTF-32`
	packed := gzipped(t, sample)
	link := func(target string) func() error { return func() error { return os.Symlink(target, "link") } }
	for name, c := range map[string]struct {
		files   tree
		prepare func() error
		path    string
		want    string
	}{
		"missing":          {path: "nowhere", want: `open corpus: read "nowhere": no such file or directory`},
		"empty folder":     {path: ".", want: `no text in ["."]`},
		"only white space": {files: tree{"a": bom + " \r\n", ".b": "x"}, path: ".", want: "no text"},
		"device":           {path: os.DevNull, want: "pipe, socket or device"},
		"pipe":             {prepare: func() error { return syscall.Mkfifo("p", 0o600) }, path: ".", want: `"./p": it is a pipe`},
		"link to itself":   {prepare: link("link"), path: ".", want: "too many levels of symbolic links"},
		"link to a parent": {prepare: link("."), path: ".", want: `"./link": symbolic links loop`},
		"broken link":      {prepare: link("gone"), path: ".", want: `"./link": no such file`},
		"gzip cut short":   {files: tree{"a": packed[:len(packed)-3]}, path: ".", want: "compressed data is cut short"},
		"gzip header only": {files: tree{"a": packed[:4]}, path: ".", want: "compressed data is cut short"},
		"gzip damaged":     {files: tree{"a": packed[:len(packed)-1] + "x"}, path: ".", want: "gzip: invalid checksum"},
		"bare UTF-16":      {files: tree{"a": encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))}, path: ".", want: wide},
		"UTF-32":           {files: tree{"a": encoded(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM))}, path: ".", want: wide},
		"too large, by size alone": {
			files: tree{"a": ""}, prepare: func() error { return os.Truncate("a", statedLimits.text+1) },
			path: ".", want: "passes its limit of 32 GiB",
		},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.files)
			if c.prepare != nil {
				require.NoError(t, c.prepare())
			}
			_, err := Open(t.Context(), []string{c.path}, 4)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestBadArguments(t *testing.T) {
	enter(t, tree{"a": sample})
	_, err := Open(t.Context(), nil, 1)
	require.ErrorContains(t, err, "no file or folder named")
	_, err = Open(t.Context(), []string{"a"}, 0)
	require.ErrorContains(t, err, "want at least 1")
	_, err = mustOpen(t, 1, "a").Read(1)
	require.ErrorContains(t, err, "read block 1")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Open(cancelled, []string{"a"}, 1)
	require.ErrorIs(t, err, context.Canceled)
}

func TestLimits(t *testing.T) {
	most := limits{text: 1000, block: 100, word: 50}
	word := strings.Repeat("x", 50)
	enter(t, tree{"fits": "a " + word + " b", "long": "a x" + word + " b", "swells": gzipped(t, strings.Repeat("a ", 501))})
	f, err := open(t.Context(), []string{"fits"}, 1, most)
	require.NoError(t, err)
	require.NoError(t, f.Close())
	_, err = open(t.Context(), []string{"long"}, 1, most)
	require.ErrorContains(t, err, `read "long": a word passes the limit`)
	_, err = open(t.Context(), []string{"swells"}, 1, most)
	require.ErrorContains(t, err, `read "swells": the corpus passes its limit`)
}

func TestLaterChangesDoNotReachTheCorpus(t *testing.T) {
	enter(t, tree{"a": sample})
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	f := mustOpen(t, 1, "a")
	require.NoError(t, os.WriteFile("a", []byte("other text"), 0o600))
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			if block, err := f.Read(0); assert.NoError(t, err) {
				assert.Equal(t, sample, string(block))
			}
		})
	}
	readers.Wait()
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestChangeWhileReadingIsAnError(t *testing.T) {
	enter(t, tree{"a": sample})
	file, err := os.Open("a")
	require.NoError(t, err)
	err = whileUnchanged(file, func() error { return os.Truncate("a", 3) })
	require.ErrorContains(t, err, "changed while it was read")
	require.NoError(t, file.Close())
}

func TestFiftyMegabyteLine(t *testing.T) {
	const word = "a-word-twenty-four-bytes"
	enter(t, tree{"a": strings.Repeat(word+" ", 2_000_000)})
	f := mustOpen(t, 85, "a")
	require.Equal(t, 85, f.Blocks())
	for i := range f.Blocks() {
		assert.InDelta(t, 50_000_000/85, f.Size(i), 25)
	}
	assert.Equal(t, wordcount.Counts{word: 2_000_000}, countBlocks(t, f))
}

func TestTenThousandFiles(t *testing.T) {
	files, want := tree{}, wordcount.Counts{"file": 10_000}
	for i := range 10_000 {
		files[fmt.Sprintf("%d/%d.txt", i%10, i)] = fmt.Sprint("file ", i)
		want[fmt.Sprint(i)] = 1
	}
	enter(t, files)
	f := mustOpen(t, 85, ".")
	assert.Equal(t, 85, f.Blocks())
	assert.Equal(t, want, countBlocks(t, f))
}
