package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) updateCommand() *cobra.Command {
	return a.addNoWait(&cobra.Command{
		Use:   "update",
		Short: "Apply the queued changes and repair the clusters",
		Long: `Apply the queued changes and repair the clusters, in one transaction.

A second update waits for the first. Exit codes: 0 done, 1 failed or stopped (the
queue is kept), 2 bad usage, 75 busy under --no-wait.`,
		Example: "  * * * * *  RRWD_DSN=postgres://localhost/shop rrwd update --quiet",
		Args:    cobra.NoArgs,
		RunE:    a.reporting((*rrwd.Client).Update),
	})
}

func (a *app) initCommand() *cobra.Command {
	return a.addNoWait(&cobra.Command{
		Use:   "init",
		Short: "Apply the queued changes and compute every walk anew",
		Args:  cobra.NoArgs,
		RunE:  a.reporting((*rrwd.Client).Init),
	})
}

func (a *app) reporting(update func(*rrwd.Client, context.Context) (rrwd.Report, error)) func(*cobra.Command, []string) error {
	return a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
		report, err := update(c, ctx)
		if err != nil {
			return err
		}
		defer a.advise(report)
		done := count(report.Changes, "change") + " applied, "
		if report.Loaded {
			done = "the followed table loaded, "
		}
		if report.Expired > 0 {
			done += count(report.Expired, "basket") + " expired, "
		}
		if report.Crowds.Snapshots > 0 {
			done += count(report.Crowds.Snapshots, "snapshot") + " taken, "
		}
		return a.summarize(report, done+walksDone(report))
	})
}

func walksDone(report rrwd.Report) string {
	verb := "repaired"
	if report.Rebuilt {
		verb = "built"
	}
	return fmt.Sprintf("%s %s in %s", count(report.Walks, "walk"), verb, elapsed(report.Duration))
}

func (a *app) advise(report rrwd.Report) {
	warnOfLateMessages(report.Crowds)
	if report.Rejected > 0 { // even under --quiet, so that cron mails it
		fmt.Fprintf(os.Stderr, "rrwd: %s set aside; the table rejected says why\n", count(report.Rejected, "change"))
	}
	if report.CommunitiesSkipped {
		fmt.Fprintln(os.Stderr, "rrwd: the communities were not updated: --memory must allow 256 bytes a vertex")
	}
	if report.Rebuilt && report.LongestWalk == 1 {
		a.note("Every walk ended after one step, as happens when all weights tie, so clusters are only samples of neighbours.\n" +
			"Weights that differ give deeper clusters: try counts, or the number of neighbours that two vertices share.")
	}
}
