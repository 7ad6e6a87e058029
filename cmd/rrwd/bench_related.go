package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func (a *app) benchRelatedCommand() *cobra.Command {
	var file graphfile.Options
	var assignments []string
	command := &cobra.Command{
		Use:   "related FILE",
		Short: "Measure how well related predicts your own baskets",
		Long: `Measure how well related predicts the baskets of a file, beside the ten heaviest edges.

Every fifth basket is held out, and the rest are imported into a scratch schema. The
figure is precision at 10: for each item of a held-out basket, the share of its ten
suggestions that are in that basket. Baskets of over 100 items are left out at first,
and then left in. The file is held in memory.`,
		Example: "  rrwd bench related orders.csv\n  rrwd bench related --set similarity=cosine orders.csv",
		Args:    takesArgs(1, 1),
	}
	command.Flags().SortFlags = false
	command.Flags().StringArrayVar(&assignments, "set", nil, "use a setting other than the default, as `name=value`")
	addFileFlagsOf("baskets", command.Flags(), &file)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, path := command.Context(), args[0]
		if err := file.Validate(); err != nil {
			return usageError{err}
		}
		settings, err := parseSettings(assignments)
		if err != nil {
			return err
		}
		input, err := openInput(ctx, path)
		if err != nil {
			return err
		}
		defer input.Close()
		baskets, err := graphfile.Baskets(input, file)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		config := bench.Config{Log: func(line string) { a.note("%s", line) }}
		if config.DSN, err = a.dsn(ctx, existing); err != nil {
			return err
		}
		results, err := bench.Related(ctx, config, baskets.All(), settings)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return a.printPrecision(results)
	}
	return command
}

func (a *app) printPrecision(results []bench.Precision) error {
	rows := make([][]any, len(results))
	for i, r := range results {
		var change string
		if r.HeaviestEdges > 0 {
			change = fmt.Sprintf("%+.1f%%", 100*(r.Related/r.HeaviestEdges-1))
		}
		rows[i] = []any{
			r.Baskets, humanize.Comma(int64(r.Learnt)), humanize.Comma(int64(r.HeldOut)),
			fmt.Sprintf("%.4f", r.HeaviestEdges), fmt.Sprintf("%.4f", r.Related), change,
		}
	}
	return a.printResult(results, "BASKETS OF\tLEARNT\tHELD OUT\tHEAVIEST EDGES\tRELATED\tCHANGE", rows)
}
