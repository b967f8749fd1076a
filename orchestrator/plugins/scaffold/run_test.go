package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"rundata/orchestrator/plugins"
	"rundata/orchestrator/plugins/policytest"
	"rundata/orchestrator/policy"
)

const seed = 1<<63 + 5

func TestBothStartersWork(t *testing.T) {
	for _, starter := range []struct {
		language, source string
		ownTests         []string
		syntaxError      string
	}{
		{"go", "main.go", []string{"go", "test", "./..."}, "syntax error"},
		{"python", "main.py", []string{"python3", "-B", "-m", "unittest"}, "SyntaxError"},
	} {
		t.Run(starter.language, func(t *testing.T) {
			dir := newFolder(t, starter.language)
			ownTests := exec.Command(starter.ownTests[0], starter.ownTests[1:]...)
			ownTests.Dir = dir
			output, err := ownTests.CombinedOutput()
			require.NoError(t, err, string(output))

			var together errgroup.Group
			for range 3 {
				together.Go(func() error {
					_, err := decide(t, dir, twoTasks())
					return err
				})
			}
			require.NoError(t, together.Wait(), "runs may share a folder that is not built yet")

			spec, err := plugins.Parse(dir)
			require.NoError(t, err)
			report, err := policytest.Run(t.Context(), spec)
			require.NoError(t, err)
			require.True(t, report.Passed(), "%+v", report)

			decision, err := decide(t, dir+":keep_after=1", twoTasks())
			require.NoError(t, err)
			assert.Equal(t, []policy.Placement{
				{Task: 0, Node: 1, Slot: policy.AnySlot, Reason: "sooner at the edge"},
				{Task: 1, Node: policy.Datacenter, Slot: policy.AnySlot, Reason: "sooner in the datacenter"},
			}, decision.Placements)
			_, err = decide(t, dir+":keep_afer=1", twoTasks())
			require.ErrorContains(t, err, "it takes keep_after")

			source := filepath.Join(dir, starter.source)
			edit(t, source, "sooner at the edge", "SOONER AT THE EDGE")
			decision, err = decide(t, dir, twoTasks())
			require.NoError(t, err)
			assert.Equal(t, "SOONER AT THE EDGE", decision.Placements[0].Reason)

			edit(t, source, `"SOONER AT THE EDGE"`, `)`)
			_, err = decide(t, dir, twoTasks())
			require.ErrorContains(t, err, starter.syntaxError, "a broken edit must not run the last good build")
		})
	}
}

// BenchmarkStarter times a call with two tasks and two nodes.
func BenchmarkStarter(b *testing.B) {
	for _, language := range []string{"go", "python"} {
		b.Run(language, func(b *testing.B) {
			spec, err := plugins.Parse(newFolder(b, language))
			require.NoError(b, err)
			spec.Stderr = nil
			process, err := plugins.Start(b.Context(), spec, seed, false)
			require.NoError(b, err)
			defer process.Close()
			for update := twoTasks(); b.Loop(); {
				if _, err := process.Decide(b.Context(), update); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func newFolder(t testing.TB, language string) string {
	if testing.Short() {
		t.Skip("builds a policy and installs what it needs")
	}
	dir := filepath.Join(t.TempDir(), "my projects", "mine")
	require.NoError(t, New(dir, "mine", language))
	return dir
}

// edit keeps the file's time, as a quick edit does on a coarse clock.
func edit(t *testing.T, path, from, to string) {
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Contains(t, read(t, path), from)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(read(t, path), from, to, 1)), 0o644))
	require.NoError(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// decide starts the policy and returns its answer to the last update.
func decide(t *testing.T, text string, updates ...policy.Update) (decision policy.Decision, err error) {
	spec, err := plugins.Parse(text)
	if err != nil {
		return decision, err
	}
	spec.Stderr = nil
	process, err := plugins.Start(t.Context(), spec, seed, true)
	if err != nil {
		return decision, err
	}
	defer process.Close()
	for _, update := range updates {
		decision, err = process.Decide(t.Context(), update)
	}
	return decision, err
}

func start(t *testing.T, text string) *plugins.Process {
	spec, err := plugins.Parse(text)
	require.NoError(t, err)
	process, err := plugins.Start(t.Context(), spec, seed, true)
	require.NoError(t, err)
	t.Cleanup(process.Close)
	return process
}

func twoTasks() policy.Update {
	return policy.Update{
		Nodes: []policy.NodeUpdate{
			{Index: 0, Node: policy.Node{Slowdown: 1, Slots: make([]policy.Slot, 4), Up: policy.Link{Rate: 1e6}}},
			{Index: 1, Node: policy.Node{Slowdown: 3, Slots: make([]policy.Slot, 1), Up: policy.Link{Rate: 1e6}}},
		},
		Tasks: []policy.Task{{ID: 0, Estimate: 4, Bytes: 10e6, At: 1}, {ID: 1, Estimate: 4, Bytes: 10e6, At: 1}},
	}
}
