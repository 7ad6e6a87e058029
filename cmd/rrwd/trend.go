package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) trendCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trend KEY KEY",
		Short: "Print the level of a pair over time",
		Long: `Print and plot the level of a pair: at the start of the feed, after each change, and at
the last update. A dash means that neither is in the other's cluster.`,
		Args:              takesArgs(2, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withKeys(func(ctx context.Context, c *rrwd.Client, args []string) error {
			points, err := c.Trend(ctx, args[0], args[1])
			switch {
			case err != nil:
				return explainUnknown(ctx, c, err)
			case a.json:
				return printJSON(points)
			case len(points) == 0:
				a.note("No update is within keep_changes. 'rrwd cluster KEY' shows the present.")
				return nil
			case !slices.ContainsFunc(points, func(p rrwd.TrendPoint) bool { return p.Tie.IsMember() }):
				names, err := a.nameKeys(args)
				if err == nil {
					a.note("%s has not been in the cluster of %s since %s UTC. 'rrwd changes --vertex KEY' shows what has.", names[1], names[0], utc(points[0].At))
				}
				return err
			}
			var rows [][]any
			for _, p := range slices.Compact(slices.Clone(points)) {
				rows = append(rows, []any{utc(p.At), level(p.Tie), p.Tie.Support})
			}
			if err := a.printResult(nil, "AT (UTC)\tLEVEL\tSUPPORT", rows); err != nil {
				return err
			}
			_, err = fmt.Print(plot(points))
			return err
		}),
	}
}

// plot draws levels over time. A column shows the highest level of its time, so no peak is lost.
func plot(points []rrwd.TrendPoint) string {
	const width = 60
	from, to := points[0].At, points[len(points)-1].At
	if !to.After(from) {
		return ""
	}
	column := func(p rrwd.TrendPoint) int {
		return min(max(int(width*p.At.Sub(from).Seconds()/to.Sub(from).Seconds()), 0), width-1)
	}
	heights := slices.Repeat([]int{-1}, width)
	lowest := math.MaxInt
	for i, p := range points {
		if !p.Tie.IsMember() {
			continue
		}
		lowest = min(lowest, p.Tie.Level)
		end := column(p) + 1
		if i+1 < len(points) {
			end = max(end, column(points[i+1]))
		}
		for x := column(p); x < end; x++ {
			heights[x] = max(heights[x], p.Tie.Level)
		}
	}
	var out strings.Builder
	for level := slices.Max(heights); level >= lowest; level-- {
		row := []rune(strings.Repeat(" ", width))
		for x, height := range heights {
			if height >= level {
				row[x] = '█'
			}
		}
		fmt.Fprintf(&out, "\n%d │%s", level, strings.TrimRight(string(row), " "))
	}
	fmt.Fprintf(&out, "\n  └%s\n   %-*s%*s\n", strings.Repeat("─", width), width/2, utc(from), width/2, utc(to))
	return out.String()
}
