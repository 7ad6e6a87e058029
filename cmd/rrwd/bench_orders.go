package main

import (
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
)

func (a *app) benchOrdersCommand() *cobra.Command {
	return addBasketBenchmark(a, bench.Orders, a.printBench, &cobra.Command{
		Use:   "orders FILE",
		Short: "Measure the time and the write-ahead log that each of your own orders costs",
		Long: `Measure the time and the write-ahead log that each basket of a file costs, beside U:
upserting its pairs into a plain table of counts.

The newest tenth of the baskets is held out, or every tenth if they have no times. The
rest are loaded into scratch schemas. Then 500 held-out baskets are applied one at a
time, and up to 5,000 more in batches of 50.

Nothing else should write to the server meanwhile, and the role should be allowed to
CHECKPOINT. The file is held in memory.`,
		Example: "  rrwd bench orders orders.csv\n  rrwd bench orders --set feed=false orders.csv",
	})
}
