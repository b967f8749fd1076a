package main

import (
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"rundata/orchestrator/results"
)

func registerOut(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "", "the result `folder`, new or empty (default results/DATE-TIME)")
}

// checkOut names the result folder if the user did not, and refuses one that is in use.
func checkOut(out *string) error {
	if *out == "" {
		*out = filepath.Join("results", time.Now().Format("2006-01-02-150405.000"))
	}
	return results.CheckUnused(*out)
}
