package containers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/edgeagent/api"
	"rundata/workloads/wordcount"
)

// texts is a corpus of given blocks.
type texts []string

func (c texts) Blocks() int                { return len(c) }
func (c texts) Size(i int) int64           { return int64(len(c[i])) }
func (c texts) Read(i int) ([]byte, error) { return []byte(c[i]), nil }

func testKindsOfWork(t *testing.T, runner *Runner) {
	runner.Corpus = texts{"to be or\nnot to be\n", "be quick\n", "to be\n"}
	defer func() { runner.Corpus = nil }()
	script := &api.File{Name: []byte("first word.sh"), Data: []byte("#!/bin/sh\ncut -d' ' -f1\n")}
	var err error
	runner.store, err = newStore(t.Context(), runner.Testbed, runner.cluster, []*api.File{script})
	require.NoError(t, err)

	result, err := runner.Run(t.Context(), written(t, `
policies: [locality]
data: {blocks: 3, block_size: 1MB}
workload:
  - {name: words, speed: 1MB/s}
  - {name: grep, kind: grep, pattern: 'o[rt]', speed: 1MB/s}
  - {name: pairs, kind: pairs, speed: 1MB/s}
  - {name: mine, kind: command, command: "'./first word.sh'", speed: 1MB/s}
jobs:
  count: 1
  arrival: after-previous
  stages:
    - {name: a, workload: words}
    - {name: b, workload: grep, after: a}
    - {name: c, workload: pairs, after: a}
    - {name: d, workload: mine, after: [b, c]}
`), nil)
	require.NoError(t, err)
	assert.True(t, result.Checks.CountsVerified)
	assert.Equal(t, map[string]wordcount.Counts{
		"set1.words": {"to": 3, "be": 4, "or": 1, "not": 1, "quick": 1},
		"set1.grep":  {"or": 1, "ot": 1},
		"set1.pairs": {"to be": 3, "be or": 1, "not to": 1, "be quick": 1},
		"set1.mine":  {"to": 2, "not": 1, "be": 1},
	}, result.Counts)
}

func testFailingCommand(t *testing.T, runner *Runner) {
	run := func(command string) error {
		_, err := runner.Run(t.Context(), written(t, `
policies: [locality]
data: {blocks: 3, block_size: 2MB}
workload: {kind: command, command: '`+command+`', speed: 10MB/s}
jobs: {count: 1, arrival: after-previous}
`), nil)
		return err
	}
	require.ErrorContains(t, run("no-such-program"), "no-such-program: not found")
	// This one passes the plain count, which is made on the master.
	require.ErrorContains(t, run(`[ $(hostname) = master ] || { echo wrong place >&2; exit 7; }`), "exit status 7; its standard error ends: wrong place")
}

// It sleeps, so only its pace gives it away, and its blocks are remote, so it could pass for a slow link.
func testSlowCommand(t *testing.T, runner *Runner) {
	result, err := runner.Run(t.Context(), written(t, `
policies: [aggregation]
data: {blocks: 3, block_size: 10MB}
workload: {kind: command, command: 'sleep 0.5; wc -l', speed: 10MB/s}
jobs: {count: 1, arrival: after-previous}
`), nil)
	require.NoError(t, err)
	assert.Greater(t, result.Checks.Verdict.SlotLag, 0.5)
}
