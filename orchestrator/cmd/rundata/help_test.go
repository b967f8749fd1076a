package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withSubcommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, withSubcommands(sub)...)
	}
	return all
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range withSubcommands(newRoot()) {
		assert.Contains(t, cmd.Example, cmd.CommandPath())
		for example := range strings.Lines(strings.ReplaceAll(cmd.Example, "&&", "\n")) {
			example, _, _ = strings.Cut(example, " > ")
			_, arguments, _ := strings.Cut(example, "rundata ")
			found, rest, err := newRoot().Find(strings.Fields(arguments))
			require.NoError(t, err, example)
			require.NoError(t, found.ParseFlags(rest), example)
			assert.NoError(t, found.ValidateArgs(found.Flags().Args()), example)
		}
	}
}

func TestRunAndSimSpeakOfResuming(t *testing.T) {
	for _, command := range []string{"run", "sim"} {
		assert.Contains(t, rundata(t, 0, command, "--help").stdout.String(), "to resume")
	}
}

func TestCompletionOffersNamesOrElseFiles(t *testing.T) {
	for want, args := range map[string][]string{
		"smoke\n:0\n":              {"run", "smo"},
		"locality\nlocalopt\n:0\n": {"sim", "smoke", "--policy", "local"},
		"small\n:0\n":              {"up", "sm"},
		":0\n":                     {"run", "./my"},
	} {
		assert.Equal(t, want, rundata(t, 0, append([]string{cobra.ShellCompRequestCmd}, args...)...).stdout.String())
	}
	assert.Equal(t, "rundata version dev\n", rundata(t, 0, "--version").stdout.String())
}
