package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KEY KEY",
		Short: "Print how often two vertices occur together, and the walks that hold both",
		Long: `Print how many baskets two vertices share, or the weight of their edge. Then print the
walks that put them in one cluster, highest level first.

Each step shows its weight and, after L, its level. A vertex has the level of its last
step, and a walk ties two vertices at the lower of their levels.`,
		Args:              takesArgs(2, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	limit := addLimit(command, "walks")
	command.RunE = a.withKeys(func(ctx context.Context, c *rrwd.Client, keys []string) error {
		if keys[0] == keys[1] {
			return usagef("name two different vertices")
		}
		explanation, err := c.Explain(ctx, keys[0], keys[1], *limit)
		if err != nil {
			return explainUnknown(ctx, c, err)
		}
		names, err := a.nameKeys(keys)
		if err != nil {
			return err
		}
		a.note("%s", describeTie(names[0], names[1], explanation))
		rows := make([][]any, len(explanation.Walks))
		for i, walk := range explanation.Walks {
			rows[i] = []any{walk.Level, walk.Number, drawWalk(walk)}
		}
		return a.printResult(explanation, "LEVEL\tNUMBER\tWALK", rows)
	})
	return command
}

func describeTie(a, b string, e rrwd.Explanation) string {
	text := fmt.Sprintf("%s and %s %s.\n", a, b, describeTogether(e))
	if e.Support == 0 {
		return text + "No walk holds both, so they share no cluster. 'rrwd cluster KEY --min-level 0' lists those that do."
	}
	text += fmt.Sprintf("They share %s, and a cluster up to level %d.", count(e.Support, "walk"), e.Walks[0].Level)
	if len(e.Walks) < e.Support {
		text += " --limit shows more of the walks."
	}
	return text
}

func drawWalk(walk rrwd.SharedWalk) phrase {
	text := phrase{keyCell(walk.Start)}
	for _, step := range walk.Steps {
		text = append(text, fmt.Sprintf(" -(%.7g L%d)-> ", step.Weight, step.Level), keyCell(step.To))
	}
	return text
}

func describeTogether(e rrwd.Explanation) string {
	switch {
	case e.InBaskets:
		return "are together in " + count(int64(e.Together), "basket")
	case e.Together == 0:
		return "have no edge"
	}
	return "have an edge of weight " + weightText(e.Together)
}

func weightText(weight float64) string { return fmt.Sprintf("%.7g", weight) }
