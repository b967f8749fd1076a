package ratetrace

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"rundata/topologies"
)

const plain = "time (s),rate (Mbit/s)\n0,50\n90,12.5\n"

var steps = []Step{{0, 50 * topologies.Mbit}, {90 * time.Second, 12.5 * topologies.Mbit}}

var layouts = map[string]string{
	"units in the header": plain,
	"units in the cells":  "0s,50Mbit/s\n1m30s, 1.5625 MB/s",
	"a header without":    "time,rate\n0 s,50 Mbit/s\n90 s,12.5 Mbit/s\n",
	"other units":         "t_min\tkbps\n0\t5e4\n1.5\t12500\n",
	"spaces":              "# from iperf\n  0s     50mbit\n 90s   12.5mbit\n",
	"aligned with tabs":   "0s\t\t50mbit\n90s\t12.5mbit\n",
	"a spreadsheet":       "sep=;\r\nUplink, March 2026;;\r\n;;\r\n\"Time [s]\";\"Rate [Mbps]\";\r\n0;50;\r\n90;12.5;\r\n;;\r\n",
	"old Mac line ends":   strings.ReplaceAll(plain, "\n", "\r"),
	"more columns":        ",rate_mbps,note,time_s\n0,50,\"dry, calm\",0\n1,12.5,rain; wind,90\n",
	"an empty cell":       "cell\ttime_s\trate_mbps\tloss\n\t0\t50\t1\n7\t90\t12.5\t2\n",
}

func TestEveryLayoutGivesTheSameSteps(t *testing.T) {
	for name, text := range layouts {
		got, err := Parse("t.csv", text)
		require.NoError(t, err, name)
		assert.Equal(t, steps, got, name)
	}
}

func load(t *testing.T, content string) ([]Step, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "débit du jour.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return Load(path)
}

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func TestEveryEncodingGivesTheSameSteps(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	for _, content := range []string{"\ufeff0s,50Mbps\n90s,12.5Mbps", wide, zipped(t, plain)} {
		got, err := load(t, content)
		require.NoError(t, err)
		assert.Equal(t, steps, got)
	}
	whole := zipped(t, plain)
	_, err = load(t, whole[:len(whole)-6])
	assert.ErrorContains(t, err, "cut short")
}

func TestEachMistakeNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "t.csv: the trace has no rates",
		"time_s,rate_mbps\n":                "t.csv: the trace has no rates",
		"0,50":                              `t.csv:1: the time "0" has no unit`,
		"time,rate\n0s,50":                  `t.csv:2: the rate "50" has no unit`,
		"0s,5Mbps,up":                       "t.csv:1: expected a time and a rate",
		plain + "#N/A,3":                    `t.csv:4: "#N/A" is not a time`,
		plain + "100,0":                     "for an outage, cut the link",
		plain + "100,":                      "t.csv:4: expected the header's 2 columns",
		plain + "100,2,5":                   "t.csv:4: expected the header's 2 columns",
		plain + "90,3":                      "t.csv:4: 1m30s does not come after 1m30s",
		plain + "1790000000,3":              "t.csv:4: \"1790000000s\" is out of range",
		"time_s;rate_mbps\n0;2,5":           `t.csv:2: the rate "2,5" has a comma`,
		"time_s,up_mbps,down_mbps\n0,1,2":   `t.csv:1: columns "up_mbps" and "down_mbps" could both be meant`,
		plain + strings.Repeat("9", 10_000): "t.csv:4: the line is over the limit",
	} {
		_, err := Parse("t.csv", text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func TestLimits(t *testing.T) {
	var text strings.Builder
	for i := range MaxSteps {
		fmt.Fprintf(&text, "%ds,1Mbps\n", i)
	}
	got, err := Parse("t.csv", text.String())
	require.NoError(t, err)
	assert.Len(t, got, MaxSteps)
	_, err = Parse("t.csv", text.String()+"9h,1Mbps")
	require.ErrorContains(t, err, "t.csv:10001: the trace is over the limit of 10000 rates")
	_, err = load(t, zipped(t, strings.Repeat("\n", maxBytes+1)))
	require.ErrorContains(t, err, "over the limit of 2MiB")
	_, err = Parse("t.csv", strings.Repeat("1,2\n", 100))
	assert.Len(t, strings.Split(err.Error(), "\n"), maxProblems)
}

func FuzzParse(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse("t.csv", text)
		if err != nil {
			for problem := range strings.Lines(err.Error()) {
				require.True(t, strings.HasPrefix(problem, "t.csv:"), problem)
			}
			return
		}
		var written strings.Builder
		for _, step := range got {
			fmt.Fprintf(&written, "%v,%v\n", step.At, step.Rate)
		}
		again, err := Parse("t.csv", written.String())
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}
