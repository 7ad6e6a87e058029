package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
)

func (a *app) benchRelatedCommand() *cobra.Command {
	return addBasketBenchmark(a, bench.Related, a.printRelatedReport, &cobra.Command{
		Use:   "related FILE",
		Short: "Measure how well related predicts your own baskets",
		Long: `Measure how well related_to_all predicts the baskets of a file, and how fast, beside
plain counts, item-kNN, RP3beta, EASE and session-kNN, each at its best setting.

The newest tenth of the baskets is held out, or every tenth if they have no times. The
rest are imported into a scratch schema. Each question hides an item of a held-out
basket, and asks with one other, with a rare one, or with a cart of up to ten. The
score is NDCG at 10. Times are compared with P, a SELECT by primary key.

The file is held in memory.`,
		Example: "  rrwd bench related orders.csv\n  rrwd bench related --set similarity=cosine orders.csv",
	})
}

func (a *app) printRelatedReport(report bench.RelatedReport) error {
	if a.json {
		return a.printResult(report, "", nil)
	}
	headings := "NDCG AT 10"
	for _, peer := range report.Tasks[0].Peers {
		headings += "\t" + strings.ToUpper(peer.Name)
	}
	var rows [][]any
	for _, task := range report.Tasks {
		row, ofBest := []any{task.Task}, ""
		for _, peer := range task.Peers {
			row = append(row, fmt.Sprintf("%.4f", peer.NDCG))
		}
		if task.OfBest > 0 {
			ofBest = fmt.Sprintf("%.2f", task.OfBest)
		}
		rows = append(rows, append(row, fmt.Sprintf("%.4f", task.RRWD), ofBest))
	}
	if err := a.printResult(nil, headings+"\tRRWD\tOF THE BEST", rows); err != nil {
		return err
	}
	fmt.Printf("\nThe top 1%% of sellers get %.0f%% of the catalogue's slots, and %.0f%% under counts.\n\n",
		100*report.Bestsellers.RRWD, 100*report.Bestsellers.Counts)
	rows = nil
	for _, r := range report.Times {
		rows = append(rows, benchCells(r))
	}
	return a.printResult(nil, "WORK\tMEASURED\tRATIO", rows)
}
