package swim

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	first  = "job0\t7\t7\t20791551476\t12\t3\tlogs/März\t\t\n"
	second = "job1\t9\t2\t0\t0\t0\n"
)

var both = []Job{{7 * time.Second, 20791551476, 12, "logs/März"}, {9 * time.Second, 0, 0, ""}}

func compress(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, err := w.Write([]byte(text))
	require.NoError(t, cmp.Or(err, w.Close()))
	return out.String()
}

func load(t *testing.T, name, content string) (Trace, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return Load(path)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + second)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"plain.tsv":    first + second,
		"windows.tsv":  "\ufeff" + strings.ReplaceAll(first+second, "\n", "\r\n"),
		"excel.txt":    utf16,
		"packed.tsv":   compress(t, first+second),
		"unpacked.gz":  first + second,
		"cr":           strings.ReplaceAll(first+second, "\n", "\r"),
		"packed.gz":    compress(t, "\ufeff"+first+second),
		"pandas.tsv":   first + "job1\t9.0\t2.0\t0.0\t0.0\t0.0\n",
		"unsorted.tsv": second + first,
		"untidy.tsv":   "\n" + strings.Replace(first, "logs/März", `"logs/März "`, 1) + "\t\t\n" + strings.TrimSpace(second),
	} {
		got, err := load(t, name, content)
		require.NoError(t, err, name)
		assert.Equal(t, Trace{fmt.Sprintf("%x", sha256.Sum256([]byte(content))), both}, got, name)
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"job\tsubmit\tgap\tin\tshuffle\tout":     `the submit time "submit" is not a number; if this line is a header, remove it`,
		"Total\t16\t9\t5\t0\t0":                  `is a spreadsheet's sum`,
		"job1,9,2,0,0,0":                         `separated by tabs, on a line of its own; found "job1,9,2,0,0,0"`,
		"job1\t9\t2\t5":                          `expected a job's name`,
		"job1\t9\t2\t2.07916E+10\t0\t0":          `the input size "2.07916E+10" has lost digits to a spreadsheet`,
		"job1\t9\t2\t-5\t0\t0":                   `the input size "-5" is not a whole number`,
		"job1\t9\t\t5\t0\t0":                     `the gap "" is not a whole number`,
		"job1\t99999999999999999999\t2\t5\t0\t0": `is over the limit of 100000000`,
		"job1\t9\t2\t5\t0\t0\t\"a":               `extraneous or missing "`,
		"job1\t9\t2\t5\t0\t0\t\"a\njob2\"":       `a field runs over several lines`,
	} {
		_, err := Parse("day.tsv", first+"\n"+line+"\n")
		require.ErrorContains(t, err, want, line)
		assert.True(t, strings.HasPrefix(err.Error(), "day.tsv:3: "), err)
	}
	_, err := Parse("day.tsv", strings.Repeat("x\n", 50))
	assert.Len(t, strings.Split(err.Error(), "\n"), maxProblems)
}

func TestBadFiles(t *testing.T) {
	_, err := load(t, "empty.tsv", "\n")
	require.ErrorContains(t, err, "empty.tsv: the trace has no jobs")
	packed := compress(t, first)
	_, err = load(t, "cut.gz", packed[:len(packed)-4])
	require.ErrorContains(t, err, "cut.gz: the gzip data is cut short")
	_, err = load(t, "bomb.gz", strings.Repeat(compress(t, strings.Repeat("\n", 1<<20)), 1000))
	require.ErrorContains(t, err, "over the limit of 64MiB")
	_, err = Load("missing.tsv")
	require.ErrorIs(t, err, os.ErrNotExist)
}

func FuzzParse(f *testing.F) {
	f.Add(first + second)
	f.Add(second + "\"a\"\t1\t1\t1\t1\t1\t\"b\"\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		jobs, err := Parse("day.tsv", text)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "day.tsv:"), err)
			return
		}
		lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.ContainsAny(line, "0123456789") })
		require.Len(t, jobs, len(lines), "no line is lost")
		for i, job := range jobs {
			require.True(t, job.Bytes >= 0 && job.Submit >= 0 && job.Submit >= jobs[max(0, i-1)].Submit)
		}
	})
}
