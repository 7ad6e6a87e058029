package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) clusterCommand() *cobra.Command {
	var level int
	command := &cobra.Command{
		Use:   "cluster KEY",
		Short: "Print the cluster of a vertex",
		Long: `Print the cluster of a vertex, closest members first.

A member's level is the highest --min-level at which it is still a member, and its
support is the number of walks that make it one.`,
		Args:              takesArgs(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().IntVar(&level, "min-level", 0, "0 (loose) to 10 (tight); default: the setting min_level")
	command.RunE = a.withKeys(func(ctx context.Context, c *rrwd.Client, args []string) error {
		if !command.Flags().Changed("min-level") {
			level = rrwd.DefaultLevel
		} else if level < 0 || level > 10 {
			return usagef("--min-level must be 0 to 10, not %d", level)
		}
		members, err := c.SameCluster(ctx, args[0], level)
		if err != nil {
			return explainUnknown(ctx, c, err)
		}
		if len(members) == 0 && level != 0 {
			a.note("The cluster of %q is empty at this level. Try a lower one, such as --min-level 0.", args[0])
		} else if len(members) == 0 {
			a.note("%q is on no walk: it has no edges.", args[0])
		}
		rows := make([][]any, len(members))
		for i, m := range members {
			rows[i] = []any{keyCell(m.Key), m.Level, m.Support}
		}
		return a.printResult(members, "MEMBER\tLEVEL\tSUPPORT", rows)
	})
	return command
}

// explainUnknown adds the likely cause to an unknown vertex.
func explainUnknown(ctx context.Context, c *rrwd.Client, err error) error {
	if !errors.Is(err, rrwd.ErrUnknownVertex) {
		return err
	}
	switch status, statusErr := c.Status(ctx); {
	case statusErr != nil:
		return err
	case status.Queued > 0:
		return fmt.Errorf("%w; 'rrwd update' would apply %s", err, count(status.Queued, "queued change"))
	case status.Vertices == 0:
		return fmt.Errorf("%w; graph %s is empty: load it with 'rrwd import FILE', or choose another with --schema", err, printable(c.Schema()))
	}
	return fmt.Errorf("%w; keys must match exactly, in case and spacing too, and 'rrwd search WORD' finds them", err)
}

// showClusters prints the closest members of a few vertices, as a first look at a graph.
func (a *app) showClusters(ctx context.Context, c *rrwd.Client) error {
	const vertices, members = 20, 5
	keys, err := c.FirstVertices(ctx, "", vertices)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, key := range keys {
		cluster, err := c.GetSameCluster(ctx, key, rrwd.DefaultLevel)
		if err != nil {
			return err
		}
		if len(cluster) > 0 {
			rows = append(rows, []any{keyCell(key), listKeys(cluster[:min(members, len(cluster))], int64(len(cluster)))})
		}
	}
	return a.printResult(nil, "\nVERTEX\tCLUSTER, CLOSEST FIRST", rows)
}
