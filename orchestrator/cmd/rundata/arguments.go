package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rundata/orchestrator/plugins/policies"
)

const anyNumber = math.MaxInt

// needs lets a command have from least to most arguments. Cobra's own checks count them, and do not say what they are.
func needs(what string, least, most int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("name %s", what)
		case len(args) > most:
			return fmt.Errorf("%q is one argument too many; put a name that has spaces in quotes", args[most])
		}
		return nil
	}
}

// completeWith offers the names that fit. A shell offers files only when there are none.
func completeWith(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveDefault
	}
}

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	if err := cmd.RegisterFlagCompletionFunc(flag, completeWith(values)); err != nil {
		panic(err) // The flag was not defined, or was given values twice.
	}
}

// refineCompletion gives Cobra's own command examples, and has it refuse a shell that it does not know.
func refineCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Example = "  source <(rundata completion bash)\n  rundata completion fish | source"
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
}

func policyNames() []string { return namesOf(policies.Listed()) }

func namesOf(builtins []policies.Builtin) (names []string) {
	for _, builtin := range builtins {
		names = append(names, builtin.Name)
	}
	return names
}
