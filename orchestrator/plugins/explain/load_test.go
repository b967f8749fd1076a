package explain

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const small = `{"edges": [{"name": "é", "gamma": 2, "sigma_s": 1.5, "queues_s": [0, 3]}],
"tasks": [{"id": "t", "at": "é", "exec_s": 4, "accesses": 1}]}`

func TestReadAcceptsFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(small)
	require.NoError(t, err)
	want := Case{Edges: []Edge{{"é", 2, 1.5, []float64{0, 3}}}, Tasks: []Task{{"t", "é", 4, 1}}}
	for name, text := range map[string]string{
		"plain":          small,
		"BOM and CRLF":   "\uFEFF" + strings.ReplaceAll(small, "\n", "\r\n") + "\r\n\r\n",
		"UTF-16":         utf16,
		"with format":    `{"format": 1, ` + small[1:],
		"decimal points": `{"format": 1.0, ` + strings.Replace(small[1:], ": 1}", ": 1.0}", 1),
		"with answers":   `{"case": ` + small + `, "want": {"lp_bound_s": 1}}`,
	} {
		got, err := read(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(small, old, replacement, 1) }
	for _, c := range []struct{ text, want string }{
		{" \n", "the file is empty"},
		{small[:40], "cut short"},
		{"[]", "the file holds a JSON array: want an object"},
		{"{}", "the case has 0 tasks"},
		{small + "\n" + small, "line 3: more follows the case"},
		{with("1}]}", "1},]}"), "line 2: not JSON"},
		{with("é", "\xe9"), "not UTF-8"},
		{`{"format": 2, "edges": 7}`, "format is 2: this version reads format 1"},
		{`{"format": "1"}`, "format holds a JSON string: want a number"},
		{`{"case": ` + small + `, "tasks": []}`, `stand beside "case"`},
		{with("exec_s", "exec"), `line 2: unknown key "exec" in tasks: want id, at, exec_s, accesses`},
		{with("gamma", "Gamma"), `line 1: unknown key "Gamma" in edges`},
		{with(`"gamma": 2`, `"gamma": 2, "gamma": 3`), `key "gamma" is given twice`},
		{with("[0, 3]", "[null, 3]"), "line 1: null in queues_s"},
		{with(": 4", `: "4"`), "line 2: exec_s holds a JSON string: want a number"},
		{with(": 1}", ": 1.5}"), "accesses is 1.5: want a whole number"},
		{with(": 1}", ": -1}"), "tasks[0].accesses is -1"},
		{with(`"gamma": 2`, `"gamma": 0.5`), "edges[0].gamma is 0.5: want a number from 1 to"},
		{with(`"sigma_s": 1.5, `, ""), "edges[0].sigma_s is 0 or missing"},
		{with("[0, 3]", "[]"), "edges[0].queues_s is empty or missing"},
		{with("[0, 3]", "[0, -3]"), "edges[0].queues_s[1] is -3"},
		{with(": 4", ": 1e300"), "tasks[0].exec_s is 1e+300"},
		{with(`"name": "é"`, `"name": "dc"`), "stands for the datacenter: choose another\n" + `tasks[0].at is "é"`},
		{with("3]}", `3]}, {"name": "é"}`), `edges[1].name is "é", as an earlier edge's is`},
		{with("1}]}", `1}, {"id": "t"}]}`), `tasks[1].id is "t", as an earlier task's is`},
		{with("1}]}", "1}"+strings.Repeat(", {}", 5)+"]}"), "and 5 more"},
		{strings.Repeat(" ", maxFileBytes) + small, "larger than 32 MiB"},
	} {
		_, err := read(strings.NewReader(c.text))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "case.json")
	_, err := Load(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, []byte("{}"), 0o600))
	_, err = Load(path)
	require.ErrorContains(t, err, path)
}

func FuzzRead(f *testing.F) {
	f.Add(small)
	f.Add(`{"format": 1, "case": ` + small + `, "want": {"lp_bound_s": [1]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read(strings.NewReader(text))
		if err != nil {
			return
		}
		written, err := json.Marshal(got)
		require.NoError(t, err)
		again, err := read(bytes.NewReader(written))
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}
