package main

import (
	"fmt"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

const messagesKind = "messages"

func openMessages(i *importer, input *graphfile.Files) (source, error) {
	if change := i.load.Settings; i.replay.step > 0 {
		// The history of hashtags is all that a replay adds to an import, so a new graph takes them.
		i.load.Settings = func(s *rrwd.Settings) error {
			s.Hashtags = s.Hashtags || i.before.FedBy == "" && i.before.Vertices == 0 && i.before.Following == ""
			return change(s)
		}
	}
	return openSource(i, input, graphfile.Messages, i.replay.loadMessages)
}

// describeMessages accounts for every row of the file, and for messages that were queued before it.
func describeMessages(file graphfile.Summary, report rrwd.ImportReport) string {
	c, rows := report.Crowds, count(file.Rows+file.Empty, "row")
	applied := c.Counted + c.Empty + c.Resent + c.TooLate
	if applied == 0 {
		c.Counted = report.Read.Rows
	} else if earlier := applied - report.Read.Rows; earlier > 0 {
		rows += " after " + count(earlier, "queued message")
	}
	return fmt.Sprintf("Read %s: %s.", rows, joinCounts(
		counted{c.Counted, "message"},
		counted{c.Empty, "wordless message"},
		counted{c.Resent, "resend"},
		counted{c.TooLate, "late message"},
		counted{int64(file.Empty), "empty row"},
	))
}

func (i *importer) describeCrowds(report rrwd.ImportReport) []string {
	var lines []string
	if i.before.NewestEvent != nil && !i.load.Replace {
		lines = append(lines, "Added them to what was there (--replace swaps that out).")
	}
	if report.Settings.Hashtags {
		lines = append(lines, describeHashtagGraph(report.Report))
	} else if i.replay.step > 0 {
		lines = append(lines, "The setting hashtags is off, so the graph got no history.")
	}
	return append(lines, fmt.Sprintf("Took %s in %s; 'rrwd crowds' shows the present.",
		count(report.Crowds.Snapshots, "snapshot"), elapsed(report.Duration)))
}

func describeHashtagGraph(report rrwd.Report) string {
	return fmt.Sprintf("The graph of hashtags has %s and %s.", count(report.Vertices, "vertex"), count(report.Edges, "edge"))
}
