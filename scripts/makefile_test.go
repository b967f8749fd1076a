package scripts

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMakeTestbedPassesOptionsAsTyped(t *testing.T) {
	makefile, err := os.ReadFile("../Makefile")
	require.NoError(t, err)
	dir := folderWith(t, map[string]string{
		"Makefile":    string(makefile),
		"bin/rundata": "#!/bin/sh\nprintf '%s\\n' \"$@\"\n",
	})
	const awkward = "Ann's \"best\"  run, $HOME $(error x) `id` #1; * \\ é"

	for name, c := range map[string]struct{ variables, options []string }{
		"none":    {},
		"empty":   {[]string{"SCALE=", "OUT="}, nil},
		"scale":   {[]string{"SCALE=1/16"}, []string{"--scale", "1/16"}},
		"awkward": {[]string{"SCALE=1", "OUT=" + awkward}, []string{"--scale", "1", "--out", awkward}},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command("make", append([]string{"-s", "-o", "setup-testbed", "-o", "build", "testbed"}, c.variables...)...)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
			output, status := run(t, cmd)
			require.Zero(t, status, output)
			want := append([]string{"run", "paper-high", "paper-middle", "paper-low"}, c.options...)
			assert.Equal(t, want, strings.Split(strings.TrimSuffix(output, "\n"), "\n"))
		})
	}
}
