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
		Use:   "export [edges|clusters|communities|crowds|labels]",
		Short: "Write the edges, the clusters, the communities, the crowds or the labels to standard output",
		Long: `Write the edges (the default), the clusters, the communities, the crowds or the
labels to standard output, from one snapshot.

Exported edges import again to the same graph, and labels with --as labels.`,
		Example:   "  rrwd export > edges.csv\n  rrwd export clusters --format graphml > clusters.graphml\n  rrwd export crowds --at '2024-03-09 14:00' > crowds.csv",
		Args:      cobra.MatchAll(takesArgs(0, 1), checkExportable),
		ValidArgs: []string{"edges", "clusters", "communities", "crowds", "labels"},
	}
	command.Flags().StringVar((*string)(&format), "format", "csv", "csv, jsonl, parquet or graphml")
	withLabels := command.Flags().Bool("labels", false, "write each key's label too; the default unless the format is csv")
	var crowds rrwd.CrowdFilter
	command.Flags().Func("at", "the crowds of the last snapshot up to this `time`, not of the present", func(text string) (err error) {
		crowds.At, err = parseTime(text)
		return err
	})
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, args []string) error {
		if a.json && !command.Flags().Changed("format") {
			format = graphfile.JSONLines
		}
		what := append(args, "edges")[0]
		if err := format.CheckWritable(what == "edges" || what == "clusters" || what == "crowds"); err != nil {
			return usageError{err}
		}
		switch {
		case format == graphfile.Parquet && term.IsTerminal(int(os.Stdout.Fd())):
			return usagef("Parquet is not text; redirect standard output to a file")
		case what == "crowds" && *withLabels:
			return usagef("authors have no labels, so crowds take no --labels")
		case what == "crowds":
			return exportCrowds(ctx, c, format, crowds)
		case !crowds.At.IsZero():
			return usagef("--at is for crowds; %s are exported as they are now", what)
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

func exportCrowds(ctx context.Context, c *rrwd.Client, format graphfile.Format, filter rrwd.CrowdFilter) error {
	snapshot, err := c.Crowds(ctx, filter)
	if err != nil {
		return err
	}
	if snapshot.At.IsZero() && !snapshot.Preview {
		return fmt.Errorf("no snapshot is as early as %s UTC", utc(filter.At))
	}
	return graphfile.WriteCrowds(os.Stdout, format, snapshot)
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
