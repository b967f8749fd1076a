//go:build linux

package image

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/testbed/engine"
)

func TestAJDKTooOldForHadoopIsPassedOver(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("PATH", tools)
	t.Setenv(mavenImageVariable, "")
	for version, want := range map[string]string{"11.0.22": defaultMavenImage, "": defaultMavenImage, "17.0.15": "", "25": "", "26-ea": ""} {
		for _, tool := range []string{"jlink", "mvn", "busybox", "bash"} {
			require.NoError(t, os.WriteFile(filepath.Join(tools, tool), []byte("#!/bin/sh\necho "+version), 0o700))
		}
		assert.Equal(t, want, Source(engine.Host{Arch: runtime.GOARCH}), version)
	}
}
