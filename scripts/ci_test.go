package scripts

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The check reads the output of a real go test, so a change in that format shows up here.
func TestCIRequiresContainerTests(t *testing.T) {
	const source = `package p

import ("os"; "strings"; "testing")

func TestOuter(t *testing.T) {
	t.Run("inner", func(t *testing.T) {
		if dir, _ := os.Getwd(); strings.HasSuffix(dir, os.Getenv("SKIP_IN")) {
			t.Skip("no engine")
		}
	})
}
`
	dir := folderWith(t, map[string]string{
		"go.mod":                             "module rundata\n",
		"testbed/engine/p_test.go":           source,
		"orchestrator/cmd/rundata/p_test.go": source,
		"workloads/p_test.go":                source,
	})

	for name, c := range map[string]struct {
		skipIn, tests string
		status        int
		says          string
	}{
		"all ran":              {"nowhere", ".", 0, "ok  \trundata/testbed/engine"},
		"skip in a unit test":  {"workloads", ".", 0, "--- SKIP: TestOuter/inner"},
		"skip in the testbed":  {"engine", ".", 1, "ci: rundata/testbed/engine skipped tests"},
		"skip in the commands": {"rundata", ".", 1, "ci: rundata/orchestrator/cmd/rundata skipped tests"},
		"none ran":             {"nowhere", "Nothing", 1, "ci: no test passed under rundata/testbed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SKIP_IN", c.skipIn)
			goTest := exec.Command("go", "test", "-v", "-vet=off", "-run", c.tests, "./...")
			goTest.Dir = dir
			log, _ := run(t, goTest)

			check := exec.Command("awk", "-f", "../.ci/require-container-tests.awk")
			check.Stdin = strings.NewReader(log)
			output, status := run(t, check)
			assert.Equal(t, c.status, status, log)
			assert.Contains(t, output, c.says)
		})
	}
}
