package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// A basketBenchmark measures rrwd on some baskets, with changed settings.
type basketBenchmark[Report any] func(context.Context, bench.Config, iter.Seq2[rrwd.BasketItem, error], func(*rrwd.Settings) error) (Report, error)

// addBasketBenchmark makes a command run a benchmark on a file of baskets.
func addBasketBenchmark[Report any](a *app, measure basketBenchmark[Report], show func(Report) error, command *cobra.Command) *cobra.Command {
	var file graphfile.Options
	var assignments []string
	command.Args = takesArgs(1, 1)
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
		input, err := graphfile.OpenFiles(ctx, []string{path}, file)
		if err != nil {
			return err
		}
		defer input.Close()
		baskets, err := graphfile.Join(input, file, graphfile.Baskets)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		config := bench.Config{Log: func(line string) { a.note("%s", line) }}
		if config.DSN, err = a.dsn(ctx, existing); err != nil {
			return err
		}
		debug.SetMemoryLimit(math.MaxInt64) // The benchmarks do not spill.
		report, err := measure(ctx, config, baskets.All(), settings)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return show(report)
	}
	return command
}
