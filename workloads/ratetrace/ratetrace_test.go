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
	"units in the header":  plain,
	"units in the cells":   "0s,50Mbit/s\n1m30s, 1.5625 MB/s",
	"a header without":     "time,rate\n0 s,50 Mbit/s\n90 s,12.5 Mbit/s\n",
	"other units":          "t_min\tkbps\n0\t5e4\n1.5\t12500\n",
	"spaces":               "# from iperf\n  0s     50mbit\n 90s   12.5mbit\n",
	"aligned with tabs":    "0s\t\t50mbit\n90s\t12.5mbit\n",
	"a spreadsheet":        "sep=;\r\nUplink, March 2026;;\r\n;;\r\n\"Time [s]\";\"Rate [Mbps]\";\r\n0;50;\r\n90;12.5;\r\n;;\r\n",
	"old Mac line ends":    strings.ReplaceAll(plain, "\n", "\r"),
	"more columns":         ",rate_mbps,note,time_s\n0,50,\"dry, calm\",0\n1,12.5,rain; wind,90\n",
	"decimal commas":       "time (s);rate (Mbit/s)\n0;50\n90,0;12,5\n",
	"quoted ones":          "time_s,rate_mbps\n0,50\n90,\"12,50\"\n",
	"NumPy":                "# time (s) rate (Mbit/s)\n0.0e+00 5.0e+01\n9.0e+01 1.25e+01\n",
	"comments":             "# rate in Mbit/s, time in s\n0s,50Mbps\n# rain\n90s,12.5Mbps\n",
	"one under the header": "time_s,rate_mbps\n# dry, calm\n0,50\n90,12.5\n",
	"a title with numbers": "Measured on 3 March 2026\nUplink,2026\n" + plain,
	"the rate first":       "mbps,uptime_s\n50,0\n12.5,90\n",
	"a date beside":        "date,elapsed_s,link 2 (Mbit/s)\n2025-03-02,0,50\n2025-03-02,90,12.5\n",
	"Unix time":            "time (s),rate (Mbit/s)\n1700000000.25,50\n1700000090.25,12.5\n",
	"in milliseconds":      "timestamp_ms,4G (Mbit/s)\n1700000000123,50\n1700000090123,12.5\n",
	"dates":                "timestamp,rate_mbps,note\n2025-03-02 23:59:00,50,dry\n2025-03-03 00:00:30,12.5,wet\n",
	"with zones":           "when,rate_mbps\n2025-03-30T01:59:00+01:00,50\n2025-03-30T03:00:30+02:00,12.5\n",
	"an empty cell":        "cell\ttime_s\trate_mbps\tloss\n\t0\t50\t1\n7\t90\t12.5\t2\n",
}

func parse(text string) ([]Step, error) {
	trace, err := Parse(Source{File: "t.csv"}, text)
	return trace.Steps, err
}

func TestEveryLayoutGivesTheSameSteps(t *testing.T) {
	for name, text := range layouts {
		got, err := parse(text)
		require.NoError(t, err, name)
		assert.Equal(t, steps, got, name)
	}
}

func load(t *testing.T, content string) ([]Step, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "débit du jour.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	trace, err := Load(Source{File: path})
	return trace.Steps, err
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
		"":                                   "t.csv: the trace has no rates",
		"time_s,rate_mbps\n":                 "t.csv: the trace has no rates",
		"0,50":                               `t.csv:1: the time "0" has no unit`,
		"time,rate\n0s,50":                   `t.csv:2: the rate "50" has no unit`,
		"0s,5Mbps,up":                        "t.csv:1: it is not clear which column",
		"1\n2\n":                             "t.csv:1: expected a time and a rate; found \"1\". For a Mahimahi trace, write trace: {file: …, format: mahimahi}",
		plain + "#N/A,3":                     `t.csv:4: "#N/A" is not a time`,
		plain + "100,-1":                     `t.csv:4: "-1Mbit/s" is negative`,
		plain + "100,":                       "t.csv:4: expected 2 columns",
		plain + "100,2,5":                    "t.csv:4: expected 2 columns",
		plain + "80,3":                       `t.csv:4: the time "80" does not come after`,
		plain + "90,3":                       "duplicates: mean",
		plain + "1790000000,3":               `t.csv:4: the time "1790000000" is over 1000h`,
		"time_s,rate_mbps\n0,N/A\n1,3":       `t.csv:2: "N/A" is not a rate`,
		"time_s,rate_mbps\n1700000000123,3":  "check a Unix time's unit",
		"time,rate_mbps\n01/02/2025 08:00,3": "as in 30s or 2025-03-02 08:00:00",
		"time_s;rate_kbps\n0;2,500":          `t.csv:2: the rate "2,500" has a comma`,
		"time_s;rate_kbps\n0;800,5\n1;1.200": `t.csv:3: the rate "1.200" makes a table with both`,
		"time_s,up_mbps,down_mbps\n0,1,2":    `they are 1 "time_s", 2 "up_mbps", 3 "down_mbps"`,
		"sample,delay_ms,rate_mbps\n0,1,2":   "it is not clear which column",
		"rtt_ms,time,rate_mbps\n0,1,2":       "it is not clear which column",
		"time_s,rate_100kbps\n0,1":           "has no unit",
		"time_s,rate x100 (kbit/s)\n0,1":     "has no unit",
		"time (10 ms),rate_mbps\n0,1":        "has no unit",
		plain + strings.Repeat("9", 10_000):  "t.csv:4: the line is over the limit",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func TestLimits(t *testing.T) {
	var text strings.Builder
	for i := range MaxSteps {
		fmt.Fprintf(&text, "%ds,1Mbps\n", i)
	}
	got, err := parse(text.String())
	require.NoError(t, err)
	assert.Len(t, got, MaxSteps)
	_, err = parse(text.String() + "9h,1Mbps")
	require.ErrorContains(t, err, "t.csv: the trace is over the limit of 10000 rates")
	_, err = load(t, zipped(t, strings.Repeat("\n", maxBytes+1)))
	require.ErrorContains(t, err, "over the limit of 64MiB")
	_, err = parse(plain + strings.Repeat("1,2\n", 100))
	assert.Len(t, strings.Split(err.Error(), "\n"), maxProblems)
}

func FuzzParse(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := parse(text)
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
		again, err := parse(written.String())
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}
