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
	requireDocker(t)
	if err := buildUsualAgent(); err != nil {
		t.Fatal(err)
	}
}

// RequireAgent is Require for a package whose containers all run another program as their agent.
func RequireAgent(t testing.TB, program string) {
	t.Helper()
	requireDocker(t)
	if err := buildAgent(program); err != nil {
		t.Fatal(err)
	}
}

func requireDocker(t testing.TB) {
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
}

var buildUsualAgent = sync.OnceValue(func() error { return buildAgent("rundata/edgeagent/cmd/rundata-agent") })

// buildAgent builds it as the Makefile does, so that both give one image.
func buildAgent(program string) error {
	module, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("find the checkout: %w", err)
	}
	path := filepath.Join(strings.TrimSpace(string(module)), ".tools", "test", filepath.Base(program))
	build := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-buildvcs=false", "-o", path, program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the agent: %w\n%s", err, output)
	}
	return os.Setenv(image.AgentVariable, path)
}

// Name returns a cluster name that no user's cluster has.
func Name() string { return "test-" + rand.Text()[:8] }
