package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRelease1PluginsRecoverFromAPausedLink(t *testing.T) {
	if testing.Short() {
		t.Skip("builds policies")
	}
	enterRelease1(t)
	const events = "events=[{at: 0s, link: edge1, rate: 0bit/s}, {at: 10s, link: edge1, rate: 15Mbit/s}]"
	for _, policy := range []string{"./starter-go", "./starter-python"} {
		command := []string{"sim", "paper-high", "--policy", policy, "--set", "jobs={count: 1}"}
		plain, _ := play(t, 0, command...)
		paused, _ := play(t, 0, append(command, "--set", events)...)
		assert.Less(t, paused.Runs[0].MeanJCT, plain.Runs[0].MeanJCT+10+48, "48 s is every task on its edge")
	}
}
