package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
)

const minBenchItems = 100

func (a *app) benchCommand() *cobra.Command {
	config := bench.Config{Log: func(line string) { a.note("%s", line) }}
	command := &cobra.Command{
		Use:   "bench",
		Short: "Measure rrwd on a generated graph, beside plain PostgreSQL and NetworKit",
		Long: `Measure rrwd on a generated co-view graph, in scratch schemas that are removed afterwards.

It needs psql. At the default size it takes several minutes and about 12 GB of disk.`,
		Args: cobra.NoArgs,
		RunE: a.runBenchmark(&config, bench.Run),
	}
	command.PersistentFlags().IntVar(&config.Items, "items", 500_000, "vertices; each has about 40 edges")
	command.Flags().StringVar(&config.Python, "python", "", "Python with networkit, python-igraph and psycopg, for yardstick R")
	command.AddCommand(a.benchCrowdsCommand(), &cobra.Command{
		Use:   "graph",
		Short: "Write the generated graph as CSV",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if config.Items < minBenchItems/10 {
				return usagef("--items must be at least %d", minBenchItems/10)
			}
			debug.SetMemoryLimit(math.MaxInt64) // the generator does not spill
			return bench.NewCoView(config.Items, 1).WriteCSV(os.Stdout)
		},
	}, a.benchRelatedCommand(), a.benchOrdersCommand(), a.benchServeCommand(&config), &cobra.Command{
		Use:   "citus",
		Short: "Measure a distributed schema beside one that stays on the cluster's coordinator",
		Args:  cobra.NoArgs,
		RunE:  a.runBenchmark(&config, bench.RunCitus),
	})
	return command
}

func (a *app) runBenchmark(config *bench.Config, run func(context.Context, bench.Config) ([]bench.Row, error)) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) (err error) {
		if config.Items < minBenchItems {
			return usagef("--items must be at least %d", minBenchItems)
		}
		if config.DSN, err = a.dsn(command.Context(), existing); err != nil {
			return err
		}
		rows, err := run(command.Context(), *config)
		return errors.Join(err, a.printBench(rows))
	}
}

func (a *app) printBench(results []bench.Row) error {
	rows := make([][]any, len(results))
	for i, r := range results {
		var memory string
		if r.PeakRSS > 0 {
			memory = humanize.IBytes(uint64(r.PeakRSS))
		}
		rows[i] = append(benchCells(r), memory)
	}
	return a.printResult(results, "WORK\tMEASURED\tRATIO\tPEAK RSS", rows)
}

// benchCells returns a measurement's work, value and ratio.
func benchCells(r bench.Row) []any {
	var ratio string
	if r.Ratio >= 0.1 {
		ratio = fmt.Sprintf("%.2f × %s", r.Ratio, r.Relative)
	} else if r.Ratio > 0 {
		ratio = fmt.Sprintf("%s / %.0f", r.Relative, 1/r.Ratio)
	}
	return []any{r.Work, humanize.SIWithDigits(r.Value, 2, r.Unit), ratio}
}
