package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/internal/bench"
)

func (a *app) benchServeCommand(config *bench.Config) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Measure how soon serve applies a stream of changes, and what a request costs",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if config.Items < minBenchItems {
				return usagef("--items must be at least %d", minBenchItems)
			}
			if config.DSN, err = a.dsn(command.Context(), existing); err != nil {
				return err
			}
			rows, err := bench.Serve(command.Context(), *config)
			return errors.Join(err, a.printBench(rows))
		},
	}
}
