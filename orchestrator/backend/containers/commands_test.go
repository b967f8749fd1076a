package containers

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/testbed"
	"rundata/testbed/testbedtest"
)

func TestAMissingProgramIsReadFromTheShellsComplaint(t *testing.T) {
	for stderr, want := range map[string]string{
		"sh: python3: not found\n":                                         "python3",
		"starting\n./run.sh: line 2: perl: not found\n":                    "perl",
		"./run.sh: line 2: perl: command not found\n":                      "perl",
		"bash: line 1: ./x.py: cannot execute: required file not found\n":  "./x.py",
		"bash: ./x.py: /bin/py: bad interpreter: No such file or folder\n": "./x.py",
		"env: can't execute 'python3': No such file or directory\n":        "python3",
		"user 7: not found\n":                                              "",
		"cat: can't open 'x': No such file or directory\n":                 "",
	} {
		assert.Equal(t, want, missingName("a | b", []byte(stderr), true), stderr)
	}
	complaint := []byte("sh: pigz: not found\n")
	assert.Empty(t, missingName("pigz -d || gzip -d", complaint, true))
	assert.Equal(t, "pigz", missingName("pigz -d | grep x || true", complaint, false))
}

func TestTheAdviceFitsWhatIsMissing(t *testing.T) {
	const addPython = "add `image: {python: true}`"
	for _, test := range []struct {
		name, start string
		hasPython   bool
		want        string
	}{
		{name: "python", want: addPython},
		{name: "./x.py", start: "#!/usr/bin/env -S python3 -u\n", want: addPython},
		{name: "./x.py", start: "#! /usr/local/bin/python3.9\n", hasPython: true, want: "is /usr/bin/python3"},
		{name: "./x.py", start: "#!/usr/bin/python3\r\n", hasPython: true, want: "Windows line ends"},
		{name: "python3\r", hasPython: true, want: "Windows line ends"},
		{name: "./x.pl", start: "#!/usr/bin/perl -w\n", want: "./x.pl starts with #!/usr/bin/perl -w, which"},
		{name: "./x.sh", start: "#!/usr/bin/env bash\n", want: "write #!/bin/bash"},
		{name: "./tool", start: "\x7fELF", want: "link it statically"},
		{name: "jq", want: "jq: not found in the containers; bring it with --file"},
	} {
		assert.ErrorContains(t, missingError(test.name, test.start, test.hasPython), test.want)
	}
}

func TestAScenariosImageRunsItsCommands(t *testing.T) {
	testbedtest.Require(t)
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "tools"), 0o700))
	for name, text := range map[string]string{
		"tools/map.py": "#!/usr/bin/env python3\nimport sys, made, mine\n" +
			"sys.stdin.read()\nprint(mine.WORD + made.WORD)\n",
		"tools/perl.pl": "#!/usr/bin/perl\n",
		"mine.py":       "WORD = 'copied-'\n",
		"test.yaml": `
format: 1
topology: {master: {cores: 1, link: 1Gbit/s}, edges: [{cores: 2, link: 1Gbit/s}]}
policies: [locality]
data: {blocks: 2, block_size: 100kB}
workload: {kind: command, command: /opt/tools/map.py | sort, speed: 500kB/s}
jobs: {count: 1}
image:
  python: true
  files: [{from: tools, to: /opt/tools}, {from: mine.py, to: /opt/python/packages/}]
  run: python3 -c 'import mine, sqlite3, ssl; print("WORD = \"made\"")' >/opt/tools/made.py
`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	scenario := filepath.Join(dir, "test.yaml")
	bed, err := testbed.Connect(t.Context(), testbedtest.Name(), func(string) {})
	require.NoError(t, err)
	runner := &Runner{Testbed: bed, SlowMotion: 1, Phase: func(string) {}}
	t.Cleanup(func() {
		assert.NoError(t, runner.Close(context.Background()))
		bed.Close()
	})

	failing := trialOf(t, scenario, "image.run=echo last words; false; true").Scenario
	bed.Extras, err = testbed.ExtrasFor(failing)
	require.NoError(t, err)
	_, err = bed.Open(t.Context(), failing.Topology)
	require.ErrorContains(t, err, "exit status 1; the log ends:\nlast words")

	trial := trialOf(t, scenario)
	bed.Extras, err = testbed.ExtrasFor(trial.Scenario)
	require.NoError(t, err)
	result, err := runner.Run(t.Context(), trial, nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	require.Len(t, runner.store.references, 1)
	for _, plain := range runner.store.references {
		assert.EqualValues(t, 2, plain.counts["copied-made"])
	}

	for override, want := range map[string]string{
		"workload.command=python2 x.py | sort":       "python2: not found in the containers; `image: {python: true}`",
		"workload.command=/opt/tools/perl.pl | sort": "perl.pl starts with #!/usr/bin/perl, which",
		"jobs.reduce={command: ruby x.rb | sort}":    `reducer "ruby x.rb | sort": ruby: not found`,
	} {
		watch := func(core.Event) { t.Error("the clock started") }
		_, err := runner.Run(t.Context(), trialOf(t, scenario, override), watch)
		require.ErrorContains(t, err, want)
	}
}
