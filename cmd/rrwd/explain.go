package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KEY KEY",
		Short: "Print the walks that put two vertices in one cluster",
		Long: `Print the walks that put two vertices in one cluster, highest level first.

Each step shows its weight and, after L, its level. A vertex has the level of its last
step, and a walk ties two vertices at the lower of their levels.`,
		Args:              takesArgs(2, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	limit := addLimit(command, "walks")
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, keys []string) error {
		if keys[0] == keys[1] {
			return usagef("name two different vertices")
		}
		explanation, err := c.Explain(ctx, keys[0], keys[1], *limit)
		if err != nil {
			return explainUnknown(ctx, c, err)
		}
		a.note("%s", describeTie(keys[0], keys[1], explanation))
		rows := make([][]any, len(explanation.Walks))
		for i, walk := range explanation.Walks {
			rows[i] = []any{walk.Level, walk.Number, drawWalk(walk)}
		}
		return a.printResult(explanation, "LEVEL\tNUMBER\tWALK", rows)
	})
	return command
}

func describeTie(a, b string, e rrwd.Explanation) string {
	if e.Support == 0 {
		return fmt.Sprintf("No walk holds both %q and %q, so they share no cluster. 'rrwd cluster KEY --min-level 0' lists those that do.", a, b)
	}
	text := fmt.Sprintf("%q and %q share %s, and a cluster up to level %d.", a, b, count(e.Support, "walk"), e.Walks[0].Level)
	if len(e.Walks) < e.Support {
		text += " --limit shows more of the walks."
	}
	return text
}

func drawWalk(walk rrwd.SharedWalk) string {
	var text strings.Builder
	text.WriteString(printable(walk.Start))
	for _, step := range walk.Steps {
		fmt.Fprintf(&text, " -(%.7g L%d)-> %s", step.Weight, step.Level, printable(step.To))
	}
	return text.String()
}
