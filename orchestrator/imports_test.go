package orchestrator

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// imports lists what each of the module's packages imports, tests aside.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "rundata/...")
	list.Env = append(os.Environ(), "GOOS=linux")
	output, err := list.Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		packages[fields[0]] = fields[1:]
	}
	require.Contains(t, packages, "rundata/orchestrator/core")
	return packages
}

func within(path, tree string) bool { return path == tree || strings.HasPrefix(path, tree+"/") }

func TestImportRules(t *testing.T) {
	layers := []string{"orchestrator", "testbed", "edgeagent", "workloads", "topologies"}
	layerOf := func(path string) int {
		return slices.IndexFunc(layers, func(layer string) bool { return within(path, "rundata/"+layer) })
	}
	homes := map[string]string{
		"github.com/docker":      "rundata/testbed/engine",
		"github.com/colinmarc":   "rundata/edgeagent/store",
		"github.com/vishvananda": "rundata/edgeagent/link",
	}
	const api, builtins = "rundata/orchestrator/policy", "rundata/orchestrator/plugins/policies"
	for from, all := range imports(t) {
		for _, to := range all {
			ours := within(to, "rundata")
			assert.False(t, ours && layerOf(to) < layerOf(from), "%s imports %s, against the order %v", from, to, layers)
			assert.False(t, ours && within(from, api) && !within(to, api), "the public API %s imports %s", from, to)
			assert.False(t, ours && within(from, builtins) && !within(to, builtins) && to != api, "%s imports %s, which a user's policy cannot", from, to)
			for library, home := range homes {
				assert.False(t, within(to, library) && from != home, "%s imports %s, which only %s may", from, to, home)
			}
			if from == "rundata/orchestrator/core" {
				assert.NotContains(t, []string{"time", "os", "io", "sync", "math/rand", "math/rand/v2"}, to, "the core has no clock, I/O, goroutine or randomness")
			}
		}
	}
}
