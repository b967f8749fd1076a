package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"rundata/orchestrator/experiment"
	"rundata/topologies"
	"rundata/workloads"
)

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Check scenario and topology files, and start nothing",
		Example: "  rundata validate mine.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			var problems []error
			for _, file := range files {
				kind := "scenario"
				_, err := experiment.Request{Scenarios: []string{file}, Repeat: 1}.Trials()
				if errors.Is(err, workloads.ErrIsTopology) || slices.Contains(topologies.Stock(), file) {
					kind = "topology"
					_, err = topologies.Load(file)
				}
				if problems = append(problems, err); err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "%s is a valid %s.\n", file, kind)
				}
			}
			return badInput(errors.Join(problems...))
		},
	}
}
