package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) unfollowCommand() *cobra.Command {
	var onlyLabels, onlyMessages, printSQL bool
	command := &cobra.Command{
		Use:   "unfollow",
		Short: "Remove the triggers of 'rrwd follow'; keep the graph as it is",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			unfollow, statements, what := c.Unfollow, c.UnfollowSQL, "table"
			if onlyLabels {
				unfollow, statements, what = c.UnfollowLabels, c.UnfollowLabelsSQL, "table of labels"
			} else if onlyMessages {
				unfollow, statements, what = c.UnfollowMessages, c.UnfollowMessagesSQL, "table of messages"
			}
			if printSQL {
				return a.printSQL(statements())
			}
			followed, err := unfollow(ctx)
			if err != nil {
				return err
			}
			text := "graph %s follows no %s"
			if followed {
				text = "graph %s no longer follows a %s, and stays as the last update left it"
			}
			return a.summarize(schemaName{c.Schema()}, fmt.Sprintf(text, printable(c.Schema()), what))
		}),
	}
	command.Flags().BoolVar(&onlyLabels, "labels", false, "unfollow only the table of labels")
	command.Flags().BoolVar(&onlyMessages, "messages", false, "unfollow only the table of messages")
	command.MarkFlagsMutuallyExclusive("labels", "messages")
	command.Flags().BoolVar(&printSQL, "print-sql", false, "change nothing; print the SQL, for your own migrations")
	return a.addNoWait(command)
}
