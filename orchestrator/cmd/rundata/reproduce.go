package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rundata/orchestrator/studies/reproduce"
)

const maxReproduceSeeds = 100

type reproduceFlags struct {
	output
	out   string
	seeds int
}

func reproduceCommand() *cobra.Command {
	var f reproduceFlags
	cmd := &cobra.Command{
		Use:   "reproduce",
		Short: "Redo the paper's simulations and judge its claims",
		Long: `Redo Tables 3 and 4 and Figures 10 to 12 of the runData paper in the simulator,
and say for each claim whether it holds. It takes a few minutes on all cores.
A claim that fails is a finding, so the exit status is still 0.`,
		Example: "  rundata reproduce --out paper\n  rundata report paper/fig11b",
		Args:    cobra.NoArgs,
		RunE:    f.run,
	}
	f.register(cmd)
	registerOut(cmd, &f.out)
	cmd.Flags().IntVar(&f.seeds, "repeat", 5, "the `number` of seeds")
	return cmd
}

func (f *reproduceFlags) run(cmd *cobra.Command, _ []string) error {
	if f.seeds < 2 || f.seeds > maxReproduceSeeds {
		return badInput(fmt.Errorf("--repeat %d: it must be from 2 to %d, since a verdict needs an interval", f.seeds, maxReproduceSeeds))
	}
	if err := checkOut(&f.out); err != nil {
		return badInput(err)
	}
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return badInput(fmt.Errorf("result folder: %w", err))
	}

	progress := newProgress(cmd)
	progress.phase("Simulating the paper's section 7")
	result, err := reproduce.Run(cmd.Context(), reproduce.Options{
		Seeds: f.seeds, Jobs: reproduce.DefaultJobs, Version: version,
		Progress: func(done, total int) {
			if done*10/total > (done-1)*10/total {
				progress.phase(fmt.Sprintf("%d of %d runs", done, total))
			}
		},
	})
	if err != nil {
		if cmd.Context().Err() != nil {
			return errors.New("interrupted; nothing was written")
		}
		return err
	}
	if err := errors.Join(f.print(cmd, result, result.Print), result.Save(f.out)); err != nil {
		return fmt.Errorf("write the results: %w", err)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Results are in", f.out)
	return nil
}
