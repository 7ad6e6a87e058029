package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// summarize prints what a command did: as JSON, as lines of text, or under --quiet not at all.
func (a *app) summarize(value any, lines ...string) error {
	a.progress.clear()
	if a.json {
		return printJSON(value)
	}
	if a.quiet {
		return nil
	}
	_, err := fmt.Println(strings.Join(lines, "\n"))
	return err
}

// printResult prints a result: as JSON, or as a table under tab-separated headings, if there are any.
func (a *app) printResult(value any, headings string, rows [][]any) error {
	a.progress.clear()
	if a.json {
		return a.printLabelledJSON(value)
	}
	headings, rows, err := a.labelTable(headings, rows)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if headings != "" && len(rows) > 0 {
		fmt.Fprintln(table, headings)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(fmt.Sprint(cell))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// note tells the user something that is not part of the result.
func (a *app) note(format string, args ...any) {
	if !a.quiet {
		a.progress.clear()
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

// warn prints even under --quiet, so that cron mails it.
func warn(message string) { fmt.Fprintln(os.Stderr, "rrwd:", message) }

// printable quotes text that could move the cursor or break a table.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		return strconv.Quote(text)
	}
	return text
}

// count spells a number of things, such as "1 edge" or "1,024 edges".
func count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing = strings.Replace(thing+"s", "vertexs", "vertices", 1)
	}
	return humanize.Comma(int64(n)) + " " + thing
}

func elapsed(d time.Duration) string {
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second / 10).String()
}
