package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/rrwd/rrwd"
)

func (a *app) printDigest(d rrwd.Digest) error {
	switch {
	case a.json:
		return a.printLabelledJSON(d)
	case d.After == d.Last:
		a.note("%s", explainNoUpdates(d.Span))
		return nil
	}
	fmt.Printf("%s from %s to %s UTC\n", count(d.Last-d.After, "update"), utc(d.From), utc(d.To))
	var changes, rising [][]any
	flickers, lasting := d.Flickers, d.Lasting // The loop subtracts those that are listed.
	for _, c := range d.Changes {
		if c.Flicker {
			flickers--
		} else {
			lasting--
		}
		changes = append(changes, []any{keyCell(c.Member), describeChange(c), keyCell(c.Vertex), weightText(c.Together), levels(c), cmp.Or(c.New.Support, c.Old.Support), utc(c.At)})
	}
	for _, v := range d.Rising {
		expected := "new"
		if !v.New {
			expected = humanize.CommafWithDigits(v.Expected, 1)
		}
		rising = append(rising, []any{keyCell(v.Key), humanize.Comma(v.Gains), expected})
	}
	if err := a.printResult(nil, "\nMEMBER\tCHANGE\tCLUSTER\tTOGETHER NOW\tLEVEL\tWALKS\tLAST CHANGED", changes); err != nil {
		return err
	}
	if err := a.printResult(nil, "\nNEW OR RISING\tGAINS\tEXPECTED", rising); err != nil {
		return err
	}
	if lasting+flickers > 0 {
		fmt.Printf("\nLeft out: %s and %s; --all shows them.\n", count(lasting, "lesser change"), count(flickers, "flicker"))
	} else if len(changes) == 0 {
		a.note("No cluster changed. Try an earlier --since.")
	}
	if d.Cut {
		a.note("The feed goes back no further: a build or rebuild is not logged pair by pair, and keep_changes drops the oldest.")
	}
	return nil
}

func explainNoUpdates(span rrwd.Span) string {
	switch {
	case span.Last == 0:
		return "There has been no update yet. Try 'rrwd import FILE'."
	case span.To.IsZero():
		return "The feed has no update that early, or keep_changes has dropped it."
	case span.Cut:
		return fmt.Sprintf("The clusters were built at %s UTC, and only later changes are listed. 'rrwd import --replay 1h' gives a file a history.", utc(span.To))
	}
	return fmt.Sprintf("No update in that time; the last before it was at %s UTC. Try an earlier --since.", utc(span.To))
}

func describeChange(c rrwd.NetChange) string {
	switch {
	case c.Flicker:
		return "flickered in"
	case !c.Old.IsMember():
		return "joined"
	case !c.New.IsMember():
		return "left"
	case c.New.Level > c.Old.Level:
		return "rose in"
	}
	return "fell in"
}

func levels(c rrwd.NetChange) string { return level(c.Old) + " > " + level(c.New) }

func level(t rrwd.Tie) string {
	if !t.IsMember() {
		return "-"
	}
	return strconv.Itoa(t.Level)
}
