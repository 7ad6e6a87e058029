package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) showCrowdCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:               "show ID",
		Short:             "Print the life of one crowd",
		Args:              takesArgs(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return usagef("a crowd's id is a number, not %q; a new crowd gets one at the next snapshot", args[0])
			}
			life, err := c.CrowdLife(ctx, id)
			if errors.Is(err, rrwd.ErrUnknownCrowd) {
				return fmt.Errorf("%w; 'rrwd crowds' lists the present ones", err)
			} else if err != nil {
				return err
			}
			a.note("Crowd %d was seen from %s to %s UTC, with up to %s.",
				life.ID, utc(life.FirstSeen), utc(life.LastSeen), count(life.PeakSize, "member"))
			if err := a.printResult(life, "SNAPSHOT\tEVENT\tSIZE\tTERMS\tMEMBERS", lifeRows(life, all)); err != nil || a.json {
				return err
			}
			return a.printMessages("These represent it", life.Messages, all)
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "print every term and member, and the snapshots at which no member changed")
	return command
}

func lifeRows(life rrwd.CrowdLife, all bool) (rows [][]any) {
	events := map[string][]string{}
	for _, e := range life.Events {
		events[utc(e.At)] = append(events[utc(e.At)], describeCrowdEvent(life.ID, e))
	}
	sameAuthor := func(a, b rrwd.CrowdMember) bool { return a.Author == b.Author }
	for i, stage := range life.Stages {
		at := utc(stage.At)
		if all || i == 0 || events[at] != nil || !slices.EqualFunc(stage.Members, life.Stages[i-1].Members, sameAuthor) {
			rows = append(rows, append([]any{at, strings.Join(events[at], ", ")}, crowdCells(stage.Terms, stage.Members, all)...))
		}
	}
	if n := len(life.Events); n > 0 && life.Events[n-1].At.After(life.LastSeen) {
		at := utc(life.Events[n-1].At)
		rows = append(rows, []any{at, strings.Join(events[at], ", "), 0, "", ""})
	}
	return rows
}

func describeCrowdEvent(id int64, e rrwd.CrowdEvent) string {
	switch {
	case e.Other == 0:
		return e.Event
	case e.Crowd == id && e.Event == "split":
		return fmt.Sprint("split from ", e.Other)
	case e.Crowd == id:
		return fmt.Sprint("merged into ", e.Other)
	case e.Event == "split":
		return fmt.Sprint(e.Crowd, " split off")
	default:
		return fmt.Sprint("took in ", e.Crowd)
	}
}

func (a *app) crowdStatsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stats",
		Short: "Print how large crowds get, and how long they last",
		Long:  "Print how large crowds get, and how long they last from their first snapshot to their last.",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			stats, err := c.CrowdStats(ctx)
			if err != nil {
				return err
			}
			if len(stats.BySize) == 0 {
				a.note("No snapshot has a crowd yet; 'rrwd crowds' shows the present.")
			}
			var rows [][]any
			for _, band := range stats.BySize {
				rows = append(rows, bandRow(fmt.Sprintf("peak size %d to %d", band.From, band.To-1), band))
			}
			for _, band := range stats.ByLifespan {
				rows = append(rows, bandRow(fmt.Sprintf("lasted %d to under %d h", band.From, band.To), band))
			}
			return a.printResult(stats, "BAND\tCROWDS\tMEAN LIFESPAN", rows)
		}),
	}
}

func bandRow(name string, band rrwd.CrowdBand) []any {
	return []any{name, band.Crowds, fmt.Sprintf("%.1f h", band.MeanLifespan.Hours())}
}
