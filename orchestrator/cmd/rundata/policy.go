package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rundata/orchestrator/plugins"
	"rundata/orchestrator/plugins/policies"
	"rundata/orchestrator/plugins/policytest"
	"rundata/orchestrator/plugins/scaffold"
)

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "policy", Short: "List, write, update and test scheduling policies",
		Example: "  rundata policy list\n  rundata policy new mine\n  rundata policy test ./mine",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() }, // so that a mistyped command is refused
	}
	cmd.AddCommand(policyListCommand(), policyNewCommand(), policyUpdateCommand(), policyTestCommand())
	return cmd
}

type policyJSON struct {
	Name    string       `json:"name"`
	Summary string       `json:"summary"`
	Options []optionJSON `json:"options"`
}

type optionJSON struct {
	Name    string   `json:"name"`
	Default string   `json:"default"`
	Values  []string `json:"values,omitempty"`
	Help    string   `json:"help"`
}

func policyListCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the built-in policies and their options",
		Example: "  rundata policy list\n  rundata policy list --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var list []policyJSON
			for _, builtin := range policies.Listed() {
				entry := policyJSON{Name: builtin.Name, Summary: builtin.Summary, Options: []optionJSON{}}
				for _, option := range builtin.Options {
					entry.Options = append(entry.Options, optionJSON{option.Name, option.Default, option.Values, option.Help})
				}
				list = append(list, entry)
			}
			return out.print(cmd, map[string]any{"policies": list}, func(w io.Writer) error { return printPolicies(w, list) })
		},
	}
	out.register(cmd)
	return cmd
}

func printPolicies(w io.Writer, list []policyJSON) error {
	for _, entry := range list {
		fmt.Fprintf(w, "%-12s %s\n", entry.Name, entry.Summary)
		for _, option := range entry.Options {
			values := option.Default
			if len(option.Values) > 0 {
				values = strings.Join(option.Values, "|")
			}
			fmt.Fprintf(w, "    %-26s %s\n", option.Name+"="+values, option.Help)
		}
	}
	_, err := fmt.Fprintf(w, "%-12s %s\n\n%s\n", "NAME+", "Any policy, yours too, keeping every block that it sends to the datacenter",
		"An option's first value is its default. Give options as --policy rundata:slots=drawn,roundings=1")
	return err
}

func policyNewCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a working policy, with its test, into the new folder NAME",
		Example: "  rundata policy new mine\n  rundata policy new ~/policies/mine --lang python",
		Args:    needs("the new policy's folder", 1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := filepath.Clean(args[0])
			if err := scaffold.New(dir, filepath.Base(dir), language); err != nil {
				return badInput(err)
			}
			dir = asPolicyPath(dir)
			fmt.Fprintf(cmd.OutOrStdout(), `Wrote %s; its README says what to edit. Try it with:
  rundata policy test %s
  rundata sim facebook --policy %[2]s
  rundata run smoke --policy %[2]s
`, dir, forShell(dir))
			return nil
		},
	}
	cmd.Flags().StringVar(&language, "lang", "go", "go or python")
	completeFlag(cmd, "lang", "go", "python")
	return cmd
}

func policyUpdateCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "update DIR",
		Short: "Refresh the copy of the API in a policy's folder",
		Long: `Refresh the copy of the API in a folder that "policy new" made, and raise the
versions of the libraries that it needs. Your own code is not touched. If you
have edited the copy, nothing changes without --force.`,
		Example: "  rundata policy update ./mine",
		Args:    needs("the policy's folder", 1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := scaffold.Update(cmd.Context(), args[0], force)
			printUpdate(cmd.OutOrStdout(), report)
			switch {
			case err != nil && len(report.Changes) == 0 && cmd.Context().Err() == nil:
				return badInput(err)
			case err != nil:
				return err
			case len(report.Changes) == 0:
				fmt.Fprintf(cmd.OutOrStdout(), "%s is up to date.\n", args[0])
			default:
				fmt.Fprintf(cmd.OutOrStdout(), "Updated %s. Try it with:\n  rundata policy test %s\n",
					args[0], forShell(asPolicyPath(args[0])))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace files of the API that you have edited, and keep yours as backups")
	return cmd
}

func printUpdate(w io.Writer, report scaffold.Report) {
	for _, change := range report.Changes {
		fmt.Fprintf(w, "%-8s %s", change.Action, change.Path)
		if change.Backup != "" {
			fmt.Fprintf(w, " (yours is in %s)", change.Backup)
		}
		fmt.Fprintln(w)
	}
	for _, note := range report.Notes {
		fmt.Fprintln(w, "To do:", note)
	}
}

// asPolicyPath gives a folder the slash that tells it from a built-in policy.
func asPolicyPath(dir string) string {
	dir = filepath.Clean(dir)
	if filepath.IsLocal(dir) || !strings.Contains(dir, "/") {
		return "./" + dir
	}
	return dir
}

func policyTestCommand() *cobra.Command {
	var out output
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "test PATH",
		Short: "Try a policy on stock cases, with no Docker",
		Long: `Try a policy on stock cases. It reports illegal placements, tasks left waiting
for ever, different answers to one seed, and decision times.`,
		Example: "  rundata policy test ./mine\n  rundata policy test delay:wait=1s",
		Args:    needs("a policy: a path, or one that `rundata policy list` shows", 1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := plugins.ParseProcess(args[0])
			if err != nil {
				return badInput(err)
			}
			spec.Timeout = timeout
			report, err := policytest.Run(cmd.Context(), spec)
			if err == nil {
				err = out.print(cmd, report, report.WriteText)
			}
			if err == nil && !report.Passed() {
				return fmt.Errorf("policy %s did not pass", spec.Text)
			}
			return err
		},
		ValidArgsFunction: completeWith(namesOf(policies.All())),
	}
	out.register(cmd)
	registerPolicyTimeout(cmd, &timeout)
	return cmd
}
