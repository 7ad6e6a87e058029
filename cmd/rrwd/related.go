package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) relatedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "related KEY...",
		Short: "Print the vertices most related to one, or to a whole cart",
		Long: `Print the vertices most related to one key, or to several together, best first.
A label may stand for a key, and a cart may hold unknown keys.

--shelf also says why each is there, and fills a short list with recent bestsellers.
--weights, --among and --excluding imply it. They take lists with commas, quoted as in CSV.`,
		Example:           "  rrwd related tent\n  rrwd related -n 3 tent stove\n  rrwd related tent stove --weights 1,3 --excluding pegs",
		Args:              takesArgs(1, anyNumber),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	limit, flags := addLimit(command, "vertices"), command.Flags()
	var options rrwd.RecommendOptions
	shelf := flags.Bool("shelf", false, "fill the list, and give the reason for each row")
	flags.Float64SliceVar(&options.Weights, "weights", nil, "how much each key counts, as `numbers`")
	flags.StringSliceVar(&options.Among, "among", nil, "print only these `keys`")
	flags.StringSliceVar(&options.Excluding, "excluding", nil, "never print these `keys`")
	command.RunE = a.withKeys(func(ctx context.Context, c *rrwd.Client, keys []string) error {
		if *shelf || slices.ContainsFunc([]string{"weights", "among", "excluding"}, flags.Changed) {
			var err error
			if options.Among, err = resolve(ctx, c, options.Among); err != nil {
				return err
			}
			if options.Excluding, err = resolve(ctx, c, options.Excluding); err != nil {
				return err
			}
			return a.printShelf(ctx, c, keys, *limit, options)
		}
		return a.printRelated(ctx, c, keys, *limit)
	})
	return command
}

func (a *app) printRelated(ctx context.Context, c *rrwd.Client, keys []string, limit int) error {
	suggestions, err := c.RelatedToAll(ctx, keys, limit)
	if err == nil && len(suggestions) == 0 && len(keys) == 1 {
		_, err = c.Related(ctx, keys[0], 0) // This tells a mistyped key from a lone vertex.
	}
	if err != nil {
		return explainUnknown(ctx, c, err)
	}
	if len(suggestions) == 0 {
		a.note("Nothing is related: the keys are unknown, or no edge leads to another vertex. --shelf falls back on bestsellers.")
	}
	rows := make([][]any, len(suggestions))
	for i, s := range suggestions {
		rows[i] = []any{keyCell(s.Key), fmt.Sprintf("%.3f", s.Score)}
	}
	return a.printResult(suggestions, "MEMBER\tSCORE", rows)
}

func (a *app) printShelf(ctx context.Context, c *rrwd.Client, keys []string, limit int, options rrwd.RecommendOptions) error {
	shelf, err := c.Recommend(ctx, keys, limit, options)
	if err != nil {
		return err
	}
	if len(shelf) == 0 {
		a.note("The shelf is empty: the graph has no other vertex, or the filters allow none.")
	}
	rows := make([][]any, len(shelf))
	for i, r := range shelf {
		var because any = "-"
		if r.Because != "" {
			because = keyCell(r.Because)
		}
		rows[i] = []any{keyCell(r.Key), fmt.Sprintf("%.3f", r.Score), because, weightText(r.Together)}
	}
	return a.printResult(shelf, "MEMBER\tSCORE\tBECAUSE\tTOGETHER", rows)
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
