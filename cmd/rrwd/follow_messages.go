package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/rrwd/rrwd"
)

func (f *follower) followMessages(ctx context.Context, table string) error {
	f.messages.Table, f.messages.Time, f.messages.Where = table, f.table.Time, f.table.Where
	if f.messages.Validate() != nil || f.table != (rrwd.FollowedTable{Time: f.table.Time, Where: f.table.Where}) || f.labels != (rrwd.FollowedLabels{}) {
		return usagef("for messages, give --id, --author, --text and --time, and no other column")
	}
	settings, err := parseSettings(f.settings)
	if err != nil {
		return err
	}
	statements := func(c *rrwd.Client) (string, error) { return c.FollowMessagesSQL(ctx, f.messages, f.replace) }
	return f.printOrFollow(ctx, statements, func(c *rrwd.Client) error {
		report, err := c.FollowMessages(ctx, f.messages, rrwd.FollowOptions{Replace: f.replace, Settings: settings})
		if errors.Is(err, rrwd.ErrNotEmpty) {
			return fmt.Errorf("%w; add --replace, which drops the crowds and their history, or choose another graph with --schema", err)
		} else if err != nil {
			return err
		}
		lines := []string{fmt.Sprintf("Graph %s has %s from table %s; 'rrwd crowds' shows the present.",
			printable(c.Schema()), count(report.Messages, "message"), printable(table))}
		if report.UnusableRows > 0 {
			lines = append(lines, fmt.Sprintf("Left out %s with a NULL, empty or overlong author, a NULL or bad time, or an error in the condition.", count(report.UnusableRows, "row")))
		}
		if report.Settings.Hashtags {
			lines = append(lines, describeHashtagGraph(report.Report))
		}
		defer f.printWarnings(report.Report)
		defer f.adviseIndexes(report.IndexAdvice)
		return f.summarize(report, append(lines, "From now on, each 'rrwd update' applies the table's changes.")...)
	})
}
