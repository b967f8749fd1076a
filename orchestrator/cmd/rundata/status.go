package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"rundata/orchestrator/results"
	"rundata/testbed"
	"rundata/topologies"
)

// nodeJSON is a node in the output of status --json. Its limits are the kernel's.
type nodeJSON struct {
	Node        string  `json:"node"`
	Host        string  `json:"host,omitempty"`
	Rack        string  `json:"rack"`
	Running     bool    `json:"running"`
	Restarted   bool    `json:"restarted,omitempty"`
	DataNode    bool    `json:"datanode"`
	Address     string  `json:"address"`
	Slots       int     `json:"slots"`
	Slowdown    float64 `json:"slowdown"`
	UpMbit      float64 `json:"up_mbit"`
	DownMbit    float64 `json:"down_mbit"`
	Sent        int64   `json:"sent_bytes"`
	Received    int64   `json:"received_bytes"`
	CPUQuota    float64 `json:"cpu_quota_cores"`
	MemoryInUse int64   `json:"memory_bytes"`
	MemoryLimit int64   `json:"memory_limit_bytes"`
}

func statusCommand() *cobra.Command {
	var cluster clusterFlag
	var out output
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show a cluster's nodes, with the limits that the kernel reports",
		Example: "  rundata status\n  rundata status --name second --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cluster.with(cmd, func(ctx context.Context, bed *testbed.Testbed) error {
				found, partial := bed.Status(ctx)
				if partial != nil && len(found) == 0 {
					return partial
				}
				nodes := make([]nodeJSON, len(found))
				for i, n := range found {
					nodes[i] = nodeJSON{
						n.Name, n.RunsOn, n.Rack, n.Running, n.Restarted, n.DataNode, n.Address, n.Cores, n.Slowdown,
						topologies.Rate(n.Up).Mbit(), topologies.Rate(n.Down).Mbit(), n.Sent, n.Received,
						n.CpuQuota, int64(n.MemoryInUse), n.MemoryLimit,
					}
				}
				return errors.Join(partial, out.print(cmd, map[string]any{"name": cluster.name, "nodes": nodes}, func(w io.Writer) error {
					_, err := io.WriteString(w, describeNodes(cluster.name, nodes))
					return err
				}))
			})
		},
	}
	cluster.register(cmd)
	out.register(cmd)
	return cmd
}

func describeNodes(cluster string, nodes []nodeJSON) string {
	if len(nodes) == 0 {
		return fmt.Sprintf("Cluster %s is not up.\n", cluster)
	}
	var rows []table.Row
	var memory int64
	for _, n := range nodes {
		state, link := "up", fmt.Sprintf("%.4g / %.4g", n.UpMbit, n.DownMbit)
		switch {
		case !n.Running:
			state = "stopped"
		case n.Restarted:
			state = "restarted"
		case !n.DataNode:
			state = "no DataNode"
		}
		if n.UpMbit == 0 {
			link = "unshaped"
		}
		if n.Host != "" {
			state += " on " + n.Host
		}
		rows = append(rows, table.Row{
			n.Node, state, n.Rack, n.Slots, n.Slowdown, link, fmt.Sprintf("%.2f", n.CPUQuota),
			fmt.Sprintf("%d / %d", n.MemoryInUse>>20, n.MemoryLimit>>20), fmt.Sprintf("%.1f / %.1f", float64(n.Sent)/1e6, float64(n.Received)/1e6),
		})
		memory += n.MemoryInUse
	}
	header := table.Row{"node", "state", "rack", "slots", "slowdown", "Mbit/s up / down", "CPU quota", "MiB used / limit", "MB out / in"}
	return fmt.Sprintf("%s\nCluster %s uses %.2f GiB.\n", results.Table(header, rows), cluster, float64(memory)/(1<<30))
}
