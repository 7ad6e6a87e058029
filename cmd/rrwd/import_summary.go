package main

import (
	"fmt"
	"strings"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func (i *importer) printSummary(schema string, file graphfile.Summary, report rrwd.ImportReport) error {
	if i.kind == labelsKind {
		return i.printLabelSummary(file)
	}
	before := i.before
	lines := []string{describeRows(file, report) + describeColumns(file)}
	if i.kind == messagesKind {
		lines[0] = describeMessages(file, report) + describeColumns(file)
	}
	lines = append(lines, i.describeReadingWarnings(file)...)
	lines = append(lines, i.describeItemLabels(file)...)
	lines = append(lines, describeLeftOut(report)...)
	if s := report.Settings; s.AutoClock && s.Clock == rrwd.EventClock && before.Settings.Clock != s.Clock {
		lines = append(lines, "The rows have times, so the graph's clock now follows the newest event; 'rrwd settings clock=wall' undoes that.")
	}
	switch directed := report.Settings.Directed; {
	case file.Direction == "" || hasSetting(i.settings, "directed") && directed == (file.Direction == graphfile.Directed):
	case file.Direction != graphfile.Directed && directed:
		lines = append(lines, "The file is undirected and the graph is not, so each edge was read both ways.")
	case file.Direction == graphfile.Directed && !directed:
		lines = append(lines, "The file is directed and the graph is not, so the two directions of an edge count as repeats.")
	case directed && !before.Settings.Directed:
		lines = append(lines, "The file is directed, so the graph now is too; --set directed=false ignores that.")
	}

	size := count(report.Vertices, "vertex") + " and " + count(report.Edges, "edge")
	held := count(before.Edges, "edge")
	if before.Baskets > 0 {
		held = count(before.Baskets, "basket")
	}
	switch {
	case i.load.Queue:
		lines = append(lines, "Queued them for the next 'rrwd update'.")
	case i.kind == messagesKind:
		lines = append(lines, i.describeCrowds(report)...)
	case before.Vertices > 0 && !i.load.Replace:
		lines = append(lines, fmt.Sprintf("Added them to the %s that were there (--replace swaps those out).", held))
		fallthrough
	default:
		lines = append(lines, fmt.Sprintf("Graph %s has %s; %s.", printable(schema), size, describeWalks(report.Report)))
	}
	lines = append(lines, i.replay.describe()...)
	defer i.printWarnings(report.Report)
	return i.summarize(struct {
		File graphfile.Summary `json:"file"`
		rrwd.ImportReport
		Replay *rrwd.ReplaySteps `json:"replay,omitempty"`
	}{file, report, i.replay.steps()}, lines...)
}

// describeReadingWarnings tells of rows that were left out, or perhaps not read as their author meant.
func (i *importer) describeReadingWarnings(file graphfile.Summary) (lines []string) {
	if file.Filtered > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s for --where.", count(file.Filtered, "row")))
	}
	if file.Others > 0 {
		lines = append(lines, fmt.Sprintf("Skipped %s without an author or a text.", count(file.Others, "row")))
	}
	if file.Bad > 0 {
		lines = append(lines, fmt.Sprintf("Skipped %s; see %s.", count(file.Bad, "bad row"), printable(i.file.SkipBad)))
	}
	if file.Continued > 0 && file.Delimiter != "," { // Between commas, quotes are the rule.
		lines = append(lines, fmt.Sprintf("%s began inside quotes and joined the row above; if quotes are just text, say --no-quotes.",
			count(file.Continued, "line")))
	}
	if file.NotUTF8 > 0 {
		lines = append(lines, fmt.Sprintf("%s lost characters that were not UTF-8; convert the file first, as with 'iconv -f WINDOWS-1252 -t UTF-8'.",
			count(file.NotUTF8, "text")))
	}
	return lines
}

// describeLeftOut says which baskets do not count in full.
func describeLeftOut(report rrwd.ImportReport) (lines []string) {
	if read := report.Read; read.Sampled > 0 {
		lines = append(lines, fmt.Sprintf("%s had over %d items (the setting max_basket); a fixed sample of that many counts.",
			count(read.Sampled, "basket"), report.Settings.MaxBasket))
	}
	if read := report.Read; read.Expired > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s older than max_age.", count(read.Expired, "basket")))
	}
	return lines
}

// describeRows accounts for every row of the file.
func describeRows(file graphfile.Summary, report rrwd.ImportReport) string {
	read, empty := report.Read, counted{int64(file.Empty), "empty row"}
	rows, repeats := count(file.Rows+file.Empty, "row"), counted{read.Repeats, "repeat"}
	if read.Items+read.Baskets > 0 {
		if read.Baskets > 0 {
			rows += " with " + count(read.Baskets, "basket")
		}
		return fmt.Sprintf("Read %s: %s.", rows, joinCounts(counted{read.Items, "item"}, repeats, empty))
	}
	return fmt.Sprintf("Read %s: %s.", count(read.Rows+empty.n+int64(file.Filtered+file.Bad), "row"), joinCounts(
		counted{read.Edges, "edge"},
		repeats,
		counted{read.SelfLoops - int64(file.Vertices), "self-loop"},
		counted{int64(file.Vertices), "lone vertex"},
		counted{read.Weightless, "zero weight"},
		empty,
	))
}

// A counted is a number of things, for [joinCounts].
type counted struct {
	n     int64
	thing string
}

// joinCounts lists the first count, and the others unless they are 0.
func joinCounts(parts ...counted) string {
	var counts []string
	for i, p := range parts {
		if i == 0 || p.n > 0 {
			counts = append(counts, count(p.n, p.thing))
		}
	}
	return strings.Join(counts, ", ")
}

// describeColumns names the choices of columns that are not obvious, so that a wrong one shows.
func describeColumns(file graphfile.Summary) string {
	var choices []string
	if file.Files > 1 {
		choices = append(choices, "from "+count(file.Files, "file"))
	}
	for _, column := range file.Columns {
		if column.Name == "" {
			choices = append(choices, fmt.Sprintf("%s is column %d", column.Role, column.Number))
		} else if !strings.EqualFold(column.Name, column.Role) {
			choices = append(choices, fmt.Sprintf("%s is %q", column.Role, column.Name))
		}
	}
	if file.Unweighted > 0 {
		choices = append(choices, count(file.Unweighted, "row")+" without a weight taken as 1")
	}
	if len(file.Unused) > 0 {
		choices = append(choices, "not read: "+printable(strings.Join(file.Unused, ", ")))
	}
	if file.Skipped > 0 && (!file.Header || file.Skipped > 1) {
		choices = append(choices, count(file.Skipped, "line")+" of headings or comments skipped")
	}
	if len(choices) == 0 {
		return ""
	}
	return "\n  (" + strings.Join(choices, "; ") + ")"
}
