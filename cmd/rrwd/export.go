package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/labelled"
)

func (a *app) exportCommand() *cobra.Command {
	var format graphfile.Format
	command := &cobra.Command{
		Use:   "export [edges|clusters|communities|labels]",
		Short: "Write the edges, the clusters, the communities or the labels to standard output",
		Long: `Write the edges (the default), the clusters, the communities or the labels to
standard output, from one snapshot.

Exported edges import again to the same graph, and labels with --as labels.`,
		Example:   "  rrwd export > edges.csv\n  rrwd export clusters --format graphml > clusters.graphml",
		Args:      cobra.MatchAll(takesArgs(0, 1), checkExportable),
		ValidArgs: []string{"edges", "clusters", "communities", "labels"},
	}
	command.Flags().StringVar((*string)(&format), "format", "csv", "csv, jsonl or graphml")
	withLabels := command.Flags().Bool("labels", false, "write each key's label too; the default unless the format is csv")
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, args []string) error {
		if a.json && !command.Flags().Changed("format") {
			format = graphfile.JSONLines
		}
		what := append(args, "edges")[0]
		if err := format.CheckWritable(what == "edges" || what == "clusters"); err != nil {
			return usageError{err}
		}
		// A program that reads CSV may count on its columns, so there labels have to be asked for.
		var labels map[string]string
		if asked := *withLabels || what == "labels"; asked || format != graphfile.CSV && !command.Flags().Changed("labels") {
			var err error
			if labels, err = readLabels(ctx, c); err != nil && (asked || !labelled.Unavailable(err)) {
				return err
			}
		}
		switch what {
		case "labels":
			return graphfile.WriteLabels(os.Stdout, format, labels)
		case "communities":
			if err := a.updateCommunities(ctx, c, rrwd.PassIfStale); err != nil {
				return err
			}
			return graphfile.WriteCommunities(os.Stdout, format, c.Communities(ctx), labels)
		}
		status, err := c.Status(ctx)
		if err != nil {
			return err
		}
		if what == "clusters" {
			return graphfile.WriteClusters(os.Stdout, format, c.Clusters(ctx), labels)
		}
		return graphfile.WriteEdges(os.Stdout, format, c.Export(ctx), status.Applied.Directed, labels)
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

// readLabels returns every label: as it is for a file or a pipe, and made safe for a terminal.
func readLabels(ctx context.Context, c *rrwd.Client) (map[string]string, error) {
	labels, onTerminal := map[string]string{}, term.IsTerminal(int(os.Stdout.Fd()))
	for l, err := range c.Labels(ctx) {
		if err != nil {
			return nil, err
		}
		if onTerminal {
			l.Label = printable(l.Label)
		}
		labels[l.Vertex] = l.Label
	}
	return labels, nil
}
