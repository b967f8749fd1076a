package main

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"rundata/orchestrator/backend/containers"
	"rundata/testbed"
	"rundata/testbed/image"
	"rundata/topologies"
	"rundata/workloads/corpus"
)

type putFlags struct {
	cluster clusterFlag
	to      string
	on      []string
	blocks  int
}

func putCommand() *cobra.Command {
	var f putFlags
	cmd := &cobra.Command{
		Use:   "put PATH",
		Short: "Put a file or a folder on the edges of a cluster that is up",
		Long: `Store a file, or a folder's files, in a folder of the cluster's HDFS, for "submit".
Each file is one block, and the blocks are dealt to the edges in turn. The folder
is replaced, so putting the same files again undoes every move.`,
		Example: `  rundata put sales/
  rundata put access.log --to logs --blocks 12 --on edge1,edge1,edge2`,
		Args: needs("a file or a folder", 1, 1),
		RunE: f.run,
	}
	f.cluster.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.to, "to", "", "the `folder` in HDFS, below "+containers.HomeFolder+" (default PATH's own name)")
	flags.StringSliceVar(&f.on, "on", nil, "the `nodes` to deal to; one that is named twice gets two shares (default every edge)")
	flags.IntVar(&f.blocks, "blocks", 0, "join the files as text, and cut that into this `number` of blocks")
	return cmd
}

func (f *putFlags) run(cmd *cobra.Command, args []string) error {
	source, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	if f.to == "" {
		f.to = filepath.Base(source)
	}
	f.to = path.Clean(f.to)
	if err := containers.CheckHDFSName(f.to); err != nil {
		return badInput(fmt.Errorf("--to: %w", err))
	}

	var upload containers.Upload
	if cmd.Flags().Changed("blocks") {
		var text *corpus.Files
		if text, err = corpus.Open(cmd.Context(), args, f.blocks); err != nil {
			return badInput(err)
		}
		defer text.Close()
		upload, err = containers.UploadCorpus(text)
	} else {
		upload, err = containers.UploadFiles(args[0])
	}
	if err != nil {
		return badInput(err)
	}

	return f.cluster.withStanding(cmd, newProgress(cmd), image.Extras{}, func(ctx context.Context, c *testbed.Cluster) error {
		nodes, err := f.nodes(c.Topology())
		if err == nil {
			err = upload.Put(ctx, c, f.to, nodes)
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Blocks in %s/%s: %d.\n", containers.HomeFolder, f.to, upload.Blocks())
		}
		return err
	})
}

func (f *putFlags) nodes(topology topologies.Topology) (nodes []int, _ error) {
	for _, name := range f.on {
		node := slices.IndexFunc(topology.Nodes, func(n topologies.Node) bool { return n.Name == name })
		if node < 0 {
			return nil, badInput(fmt.Errorf("--on: the cluster has no node %q; `rundata status` lists them", name))
		}
		nodes = append(nodes, node)
	}
	for edge := topologies.Master + 1; len(f.on) == 0 && edge < len(topology.Nodes); edge++ {
		nodes = append(nodes, edge)
	}
	return nodes, nil
}
