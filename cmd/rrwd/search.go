package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) searchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "search WORD...",
		Short: "Find keys by their words, or by those of their labels",
		Long: `Find the keys that have all of the words in the key or its label, best first.

The words may be in any order and any case, and the start of a word is enough.`,
		Example:           "  rrwd search heart white hang",
		Args:              takesArgs(1, anyNumber),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	limit := addLimit(command, "keys")
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, words []string) error {
		matches, total, err := c.Search(ctx, strings.Join(words, " "), *limit)
		if err != nil {
			return err
		}
		found, rows := make([]string, len(matches)), make([][]any, len(matches))
		for i, match := range matches {
			found[i], rows[i] = match.Vertex, []any{keyCell(match.Vertex)}
		}
		if total == 0 {
			a.note("No key or label has words that begin with all of these. Try fewer, or shorter ones.")
		} else if total > len(matches) {
			defer a.note("%s match; --limit shows more.", count(total, "key"))
		}
		return a.printResult(struct {
			Items []string `json:"items"`
			Total int      `json:"total"`
		}{found, total}, "VERTEX", rows)
	})
	return command
}
