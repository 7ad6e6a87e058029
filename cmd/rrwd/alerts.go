package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

const shownAlerts = 50

func (a *app) alertsCommand() *cobra.Command {
	var after int64
	var watch bool
	command := &cobra.Command{
		Use:   "alerts",
		Short: "Print the crowds that are new or growing fast, and the tags that are rising or have come together",
		Long: `Print the crowds that are new or growing fast, and the tags that are rising or have
come together, oldest first. Times are by the graph's clock, in UTC.

With --json, each alert is one line, and has the ids of some of its messages.`,
		Example: "  rrwd alerts --watch\n  rrwd alerts --after 120 --json",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.Int64Var(&after, "after", 0, fmt.Sprintf("every alert after this `id`; 0 gives all (default: the last %d)", shownAlerts))
	flags.BoolVar(&watch, "watch", false, "go on printing alerts as they are raised")
	command.PreRunE = func(*cobra.Command, []string) error {
		if after < 0 {
			return usagef("--after must not be negative")
		}
		return nil
	}
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
		last, err := c.LastAlert(ctx)
		if err != nil {
			return err
		}
		if !flags.Changed("after") {
			after = max(last-shownAlerts, 0)
		}
		printer := alertPrinter{app: a, tellsMissed: after > 0 && flags.Changed("after")}
		if watch {
			return watchAlerts(ctx, c, after, printer.print)
		}
		for after != last {
			page, err := c.AlertsAfter(ctx, after, rrwd.MaxPageAlerts)
			if err != nil {
				return err
			}
			if err := printer.print(page); err != nil {
				return err
			}
			after = min(page.Cursor, last)
		}
		switch {
		case flags.Changed("after"):
		case printer.printed == 0:
			a.note("No alerts. A crowd needs alert_size authors, and tags are watched only under hashtags=true or max_age.")
		case printer.printed >= shownAlerts && after > 0:
			a.note("These are the last %d; --after 0 prints all.", shownAlerts)
		}
		return nil
	})
	return command
}

// watchAlerts passes on the pages after a cursor until ctx ends. It outlasts a restart of the database, since
// nobody notices that a quiet monitor has stopped.
func watchAlerts(ctx context.Context, c *rrwd.Client, cursor int64, use func(rrwd.AlertPage) error) error {
	for failing := false; ; {
		page, err := c.AlertsAfter(ctx, cursor, rrwd.MaxPageAlerts)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, rrwd.ErrStaleCursor):
			return err
		case err == nil:
			if err := use(page); err != nil {
				return err
			}
			cursor = page.Cursor
		case !failing:
			warn(fmt.Sprintf("%v; the watch goes on trying", err))
		}
		if failing = err != nil; len(page.Alerts) < rrwd.MaxPageAlerts {
			select {
			case <-ctx.Done():
			case <-time.After(time.Second / 2):
			}
		}
	}
}

// An alertPrinter gives its columns fixed widths, so that the lines of a watch stay under one heading.
type alertPrinter struct {
	*app
	tellsMissed bool
	printed     int
}

func (p *alertPrinter) print(page rrwd.AlertPage) error {
	if page.Missed > 0 && p.tellsMissed {
		warn(fmt.Sprintf("the feed no longer has %s after that id", count(page.Missed, "alert")))
	}
	for _, alert := range page.Alerts {
		if err := p.printOne(alert); err != nil {
			return err
		}
		p.printed++
	}
	return nil
}

func (p *alertPrinter) printOne(alert rrwd.Alert) error {
	if p.json {
		return printJSON(alert)
	}
	const row = "%-5v  %-19s  %-18s  %-13s  %-8v  %s\n"
	if p.printed == 0 {
		fmt.Printf(row, "ALERT", "AT (UTC)", "WHAT", "SIZE", "BASELINE", "TERMS")
	}
	what := strings.ReplaceAll(string(alert.Kind), "_", " ")
	if alert.Crowd != 0 {
		what += fmt.Sprint(" ", alert.Crowd)
	}
	size := fmt.Sprintf("%d of %d", alert.Size, alert.Total)
	_, err := fmt.Printf(row, alert.ID, alert.At.Format(time.DateTime), what, size, alert.Baseline, printable(strings.Join(alert.Terms, " ")))
	return err
}
