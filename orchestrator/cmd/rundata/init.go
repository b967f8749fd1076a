package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"rundata/workloads/starter"
)

const defaultScenarioFile = "scenario.yaml"

func initCommand() *cobra.Command {
	var schemaOnly bool
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented scenario to edit",
		Long: `Write a small scenario that runs as it is, with comments on what else it can say.
FILE is ` + defaultScenarioFile + ` by default. ` + starter.SchemaFile + ` goes beside it, so that an
editor completes and checks the keys. No file is ever replaced.`,
		Example: "  rundata init\n  rundata init experiments/outage.yaml\n  rundata init --schema > " + starter.SchemaFile,
		Args:    needs("", 0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if schemaOnly {
				if len(args) > 0 {
					return badInput(fmt.Errorf("--schema prints, and takes no file; write > %s", forShell(args[0])))
				}
				_, err := fmt.Fprint(cmd.OutOrStdout(), starter.Schema)
				return err
			}
			path := append(args, defaultScenarioFile)[0]
			staleSchema, err := starter.Write(path)
			if err != nil {
				return badInput(err)
			}
			if staleSchema {
				fmt.Fprintf(cmd.ErrOrStderr(), "The %s beside it is not this version's, and was kept. `rundata init --schema` prints the present one.\n", starter.SchemaFile)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Edit it, then:\n  rundata validate %s\n  rundata sim %[2]s\n  rundata run %[2]s\n", path, forShell(path))
			return err
		},
	}
	cmd.Flags().BoolVar(&schemaOnly, "schema", false, "print the JSON Schema of scenarios and topologies, and write nothing")
	return cmd
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./+-]+$`)

// forShell writes a path so that it can be pasted into a command.
func forShell(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
