package topologies

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestAHostIsNamedAfterItsContextOrMachine(t *testing.T) {
	for text, want := range map[string]Host{
		"lab1":                         {"lab1", "lab1"},
		"ssh://me@big.example:2222":    {"big.example", "ssh://me@big.example:2222"},
		" tcp://192.0.2.1:2376 ":       {"192.0.2.1", "tcp://192.0.2.1:2376"},
		"big = ssh://me@192.0.2.1":     {"big", "ssh://me@192.0.2.1"},
		"here=unix:///run/docker.sock": {"here", "unix:///run/docker.sock"},
	} {
		got, err := ParseHost(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		again, err := ParseHost(got.String())
		require.NoError(t, err)
		assert.Equal(t, want, again)
	}
}

func TestBadHostsAreRefusedByCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		`"me@big" is not a Docker engine`:      {"me@big"},
		`"big:2376" is not a Docker engine`:    {"big:2376"},
		`"https://big" is not a Docker engine`: {"https://big"},
		`"" is not a Docker engine`:            {"a", ""},
		"as in lab1=unix:///run/docker.sock":   {"unix:///run/docker.sock"},
		"cannot hold a password":               {"ssh://me:secret@big"},
		"the engine b is listed twice":         {"a=b", "b"},
		"two hosts are called big":             {"ssh://big", "tcp://big:2376"},
		"the limit is 100":                     make([]string, 101),
	} {
		_, err := ParseHosts(texts)
		assert.ErrorContains(t, err, cause)
	}
}

func TestHostsAndPinsAreReadAndWrittenBack(t *testing.T) {
	const hosts = "hosts: [one, two=ssh://me@big]\n"
	listed := withEdges("count: 2, host: two, "+like, "count: 2, "+like)
	for _, text := range []string{listed, "format: 1\nedges: 3\ncores: 2\nlink: 1Mbps\n"} {
		got, err := parse(text + hosts)
		require.NoError(t, err)
		assert.Equal(t, []Host{{"one", "one"}, {"two", "ssh://me@big"}}, got.Hosts)
		written, err := yaml.Marshal(got)
		require.NoError(t, err)
		again, err := parse("format: 1\n" + string(written))
		require.NoError(t, err)
		assert.Equal(t, got, again)
	}

	unlisted, err := parse(listed)
	require.NoError(t, err, "--hosts may name them")
	assert.Equal(t, []string{"two", ""}, []string{unlisted.Nodes[2].Host, unlisted.Nodes[3].Host})

	_, err = parse(withEdges("host: three, "+like) + hosts)
	assert.Regexp(t, `lab.yaml:4.*no host is called "three"; the hosts are one, two`, err)
}

func TestStretchGivesSmallerPacketsTheSamePayload(t *testing.T) {
	assert.Equal(t, Rate(1), Stretch(1500))
	assert.InEpsilon(t, float64(Mbit.Payload()), float64(Mbit*Stretch(1450)*1398/1464), 1e-12)
}
