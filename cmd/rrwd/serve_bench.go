package main

import (
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
)

func (a *app) benchServeCommand(config *bench.Config) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Measure how soon serve applies a stream of changes, and what a request costs",
		Args:  cobra.NoArgs,
		RunE:  a.runBenchmark(config, bench.Serve),
	}
}
