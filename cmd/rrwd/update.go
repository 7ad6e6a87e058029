package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) updateCommand() *cobra.Command {
	var all bool
	command := a.addNoWait(&cobra.Command{
		Use:   "update",
		Short: "Apply the queued changes and repair the clusters",
		Long: `Apply the queued changes and repair the clusters, in one transaction.

A second update waits for the first. Exit codes: 0 done, 1 failed or stopped (the
queue is kept), 2 bad usage, 75 busy under --no-wait.

With --all, each graph has its own transaction. The code is 1 if any failed, and
else 75 if any was busy.`,
		Example: "  * * * * *  RRWD_DSN=postgres://localhost/shop rrwd update --quiet",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if !all {
				return a.runUpdate((*rrwd.Client).Update)(command, args)
			}
			if command.Flags().Changed("schema") {
				return usagef("--all updates every graph, so it cannot go with --schema")
			}
			return a.withClient(a.updateAll)(command, args)
		},
	})
	command.Flags().BoolVar(&all, "all", false, "update every graph of the database that the role owns")
	return command
}

func (a *app) initCommand() *cobra.Command {
	return a.addNoWait(&cobra.Command{
		Use:   "init",
		Short: "Apply the queued changes and compute every walk anew",
		Args:  cobra.NoArgs,
		RunE:  a.runUpdate((*rrwd.Client).Init),
	})
}

func (a *app) runUpdate(update func(*rrwd.Client, context.Context) (rrwd.Report, error)) func(*cobra.Command, []string) error {
	return a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
		report, err := update(c, ctx)
		if err != nil {
			return err
		}
		defer a.printWarnings(report)
		return a.summarize(report, describeUpdate(report))
	})
}

func describeUpdate(report rrwd.Report) string {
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
	return done + describeWalks(report)
}

func describeWalks(report rrwd.Report) string {
	verb := "repaired"
	if report.Rebuilt {
		verb = "built"
	}
	return fmt.Sprintf("%s %s in %s", count(report.Walks, "walk"), verb, elapsed(report.Duration))
}

// heldClockAdvice explains a clock that is held.
const heldClockAdvice = "live writes have come, but the clock stays at the end of the imported history, so that this does not expire; " +
	"'rrwd settings clock=wall --yes' goes live and lets it"

func (a *app) printWarnings(report rrwd.Report) {
	for _, warning := range warnings(report) {
		warn(warning)
	}
	if report.Rebuilt && report.LongestWalk == 1 {
		a.note("Every walk ended after one step, as happens when all weights tie, so clusters are only samples of neighbours.\n" +
			"Weights that differ give deeper clusters: try counts, or the number of neighbours that two vertices share.")
	}
}

func warnings(report rrwd.Report) (lines []string) {
	if report.ClockHeld && report.Changes > 0 {
		lines = append(lines, heldClockAdvice)
	}
	if late := report.Crowds.TooLate; late > 0 {
		lines = append(lines, count(late, "message")+" came later than the setting active_for allows, and shaped no crowd; "+
			"import older files together with the newer ones, with --replace")
	}
	if report.LateBaskets > 0 {
		lines = append(lines, count(report.LateBaskets, "basket")+" came later than the setting max_age allows, and added nothing")
	}
	if report.Rejected > 0 {
		lines = append(lines, count(report.Rejected, "change")+" set aside; the table rejected says why")
	}
	if report.CommunitiesSkipped {
		lines = append(lines, "the communities were not updated: --memory must allow 256 bytes a vertex")
	}
	return lines
}
