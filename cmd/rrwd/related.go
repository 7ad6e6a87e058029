package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) relatedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "related KEY...",
		Short: "Print the vertices most related to one, or to a whole cart",
		Long: `Print the vertices most related to one key, or to several together, best first.

The score blends the weights of a vertex's edges with the walks through it.`,
		Example:           "  rrwd related tent\n  rrwd related -n 3 tent stove",
		Args:              takesArgs(1, anyNumber),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	limit := addLimit(command, "vertices")
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, keys []string) error {
		suggestions, err := c.RelatedToAll(ctx, keys, *limit)
		if err != nil {
			return explainUnknown(ctx, c, err)
		}
		if len(suggestions) == 0 {
			a.note("Nothing is related: no edge or walk leads to another vertex. Try other keys, or import more data.")
		}
		rows := make([][]any, len(suggestions))
		for i, s := range suggestions {
			rows[i] = []any{s.Key, fmt.Sprintf("%.3f", s.Score)}
		}
		return a.printResult(suggestions, "MEMBER\tSCORE", rows)
	})
	return command
}

// addLimit gives a command the flag -n.
func addLimit(command *cobra.Command, things string) *int {
	limit := command.Flags().IntP("limit", "n", 10, "the most "+things+" to print")
	command.PreRunE = func(*cobra.Command, []string) error { return checkLimit(*limit) }
	return limit
}

func checkLimit(limit int) error {
	if limit < 1 {
		return usagef("--limit must be at least 1, not %d", limit)
	}
	return nil
}
