// Package testbedtest sets tests up to use real containers. Call [Require] first in each.
package testbedtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rundata/testbed/engine"
	"rundata/testbed/image"
)

// Require skips the test if it is to be short or there is no Docker engine,
// and fails it instead if RUNDATA_REQUIRE_DOCKER is set. It builds the agent.
func Require(t testing.TB) {
	t.Helper()
	skip := t.Skipf
	if os.Getenv("RUNDATA_REQUIRE_DOCKER") != "" {
		skip = t.Fatalf
	}
	if testing.Short() {
		skip("container test, and -short was given")
	}
	docker, err := engine.Connect(t.Context())
	if err != nil {
		skip("container test: %v", err)
	}
	docker.Close()
	if err := buildAgent(); err != nil {
		t.Fatal(err)
	}
}

// buildAgent builds it as the Makefile does, so that both give one image.
var buildAgent = sync.OnceValue(func() error {
	module, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("find the checkout: %w", err)
	}
	path := filepath.Join(strings.TrimSpace(string(module)), ".tools", "test", "rundata-agent")
	build := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-buildvcs=false", "-o", path, "rundata/edgeagent/cmd/rundata-agent")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the agent: %w\n%s", err, output)
	}
	return os.Setenv(image.AgentVariable, path)
})

// Name returns a cluster name that no user's cluster has.
func Name() string { return "test-" + rand.Text()[:8] }
