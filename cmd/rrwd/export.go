package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func (a *app) exportCommand() *cobra.Command {
	var format graphfile.Format
	command := &cobra.Command{
		Use:   "export [edges|clusters|communities]",
		Short: "Write the edges, the clusters or the communities to standard output",
		Long: `Write the edges (the default), the clusters or the communities to standard output,
from one snapshot.

Exported edges import again to the same graph.`,
		Example:   "  rrwd export > edges.csv\n  rrwd export clusters --format graphml > clusters.graphml",
		Args:      cobra.MatchAll(takesArgs(0, 1), checkExportable),
		ValidArgs: []string{"edges", "clusters", "communities"},
	}
	command.Flags().StringVar((*string)(&format), "format", "csv", "csv, jsonl or graphml")
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, args []string) error {
		if a.json && !command.Flags().Changed("format") {
			format = graphfile.JSONLines
		}
		communities := len(args) == 1 && args[0] == "communities"
		if err := format.CheckWritable(!communities); err != nil {
			return usageError{err}
		}
		if communities {
			if err := a.updateCommunities(ctx, c, rrwd.PassIfStale); err != nil {
				return err
			}
			return graphfile.WriteCommunities(os.Stdout, format, c.Communities(ctx))
		}
		status, err := c.Status(ctx)
		if err != nil {
			return err
		}
		if len(args) == 1 && args[0] == "clusters" {
			return graphfile.WriteClusters(os.Stdout, format, c.Clusters(ctx))
		}
		return graphfile.WriteEdges(os.Stdout, format, c.Export(ctx), status.Applied.Directed)
	})
	return command
}

// checkExportable tells someone who names a file where the output goes.
func checkExportable(command *cobra.Command, args []string) error {
	if cobra.OnlyValidArgs(command, args) != nil {
		return fmt.Errorf("cannot export %q; choose from %s, and redirect standard output to a file", args[0], strings.Join(command.ValidArgs, ", "))
	}
	return nil
}
