package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"rundata/orchestrator/results"
	"rundata/testbed"
	"rundata/testbed/image"
)

func checkCommand() *cobra.Command {
	var cluster clusterFlag
	var out output
	cmd := &cobra.Command{
		Use:   "check [TOPOLOGY]",
		Short: "Measure every link and every node's slots against the topology",
		Long: fmt.Sprintf(`Measure every link, both ways, and time real tasks on every node, alone and with
all of its slots busy. Links must be within %g%% and tasks within %g%%.
The network between several hosts must carry all that their links could send.
The topology is by default that of the cluster that is up, or else %q.`,
			100*testbed.LinkTolerance, 100*testbed.SlotTolerance, defaultTopology),
		Example: "  rundata check\n  rundata check small --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			return cluster.withCluster(cmd, newProgress(cmd), args, defaultTopology, image.Extras{}, func(ctx context.Context, c *testbed.Cluster) error {
				check, err := c.Check(ctx)
				if err == nil {
					err = out.print(cmd, check, func(w io.Writer) error { return printCheck(w, check) })
				}
				return cmp.Or(err, explainCheck(check))
			})
		},
	}
	takesTopology(cmd)
	cluster.register(cmd)
	out.register(cmd)
	return cmd
}

// explainCheck returns the likeliest cause of a check's failures, or nil if it has none.
func explainCheck(check testbed.Check) error {
	for _, route := range check.Routes {
		if !route.OK() {
			return fmt.Errorf("the network %s is slower than the links that it carries", route.Ends())
		}
	}
	var worst testbed.LinkCheck
	times := 0.0
	for _, link := range check.Links {
		if link.HostMbit > 0 && link.WantMbit/link.HostMbit > times {
			worst, times = link, link.WantMbit/link.HostMbit
		}
	}
	if times > 0 {
		return fmt.Errorf("the link of %s is to carry %.0f Mbit/s, and this host carries about %.0f over it; "+
			"lower the rate or, if runs fill that link, give them --slow-motion %.0f or more",
			worst.Node, worst.WantMbit, worst.HostMbit, math.Ceil(times))
	}
	if failures := check.Failures(); failures > 0 {
		return fmt.Errorf("%d measurements are out of tolerance; is other work running on this host?", failures)
	}
	return nil
}

func printCheck(w io.Writer, check testbed.Check) error {
	percent := func(share float64) string { return fmt.Sprintf("%+.2f%%", 100*share) }
	var links, slots []table.Row
	for _, l := range check.Links {
		links = append(links, table.Row{l.Node, l.Direction, fmt.Sprintf("%.2f", l.WantMbit), fmt.Sprintf("%.2f", l.GotMbit), percent(l.Deviation()), verdictWord(l.OK())})
	}
	for _, s := range check.Slots {
		slots = append(slots, table.Row{s.Node, s.Busy, fmt.Sprintf("%.3f", s.Want), fmt.Sprintf("%.3f", s.Got), percent(s.Deviation()), verdictWord(s.OK())})
	}
	_, err := fmt.Fprintf(w, "Links, in Mbit/s\n%s\n\nTask times, in seconds\n%s\n",
		results.Table(table.Row{"node", "direction", "want", "got", "off by", ""}, links),
		results.Table(table.Row{"node", "busy slots", "want", "got", "off by", ""}, slots))
	if err != nil || len(check.Routes) == 0 {
		return err
	}
	var routes []table.Row
	for _, r := range check.Routes {
		routes = append(routes, table.Row{strings.Join(r.From, ", "), strings.Join(r.To, ", "), fmt.Sprintf("%.0f", r.WantMbit), fmt.Sprintf("%.0f", r.GotMbit), verdictWord(r.OK())})
	}
	_, err = fmt.Fprintf(w, "\nThe network between hosts, in Mbit/s\n%s\n", results.Table(table.Row{"from", "to", "needs", "carried", ""}, routes))
	return err
}
