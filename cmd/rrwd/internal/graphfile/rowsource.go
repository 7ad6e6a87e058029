package graphfile

import (
	"bytes"
	"strings"
)

// A rowSource is a table whose own format has cut it into cells, such as a sheet of a workbook.
// [input.readRows] hands it to the table reader, which treats it as it does delimited text.
type rowSource struct {
	format Format   // for the summary
	names  []string // of the columns; nil if the header, if there is one, is among the rows
	// next returns the next row, or else io.EOF. It may reuse its memory. A missing value is "", a
	// time is in RFC 3339, a number has a decimal point, and a list is a JSON array. An empty row
	// should be given too, so that an error's number is that of the row in the file.
	next func() ([]string, error)
}

// readRows makes the rows the text of an input that has read nothing yet. Each becomes one line, so
// that looking ahead and counting work as they do for any table.
func (in *input) readRows(rows rowSource) {
	text := &rowText{next: rows.next}
	if rows.names != nil {
		text.writeRow(rows.names)
	}
	in.src, in.rest, in.err = text, "", nil
	in.Format, in.precut, in.named = rows.format, true, rows.names != nil
}

var (
	escapeCell   = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	unescapeCell = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
)

// rowText spells rows as lines of escaped cells between tabs.
type rowText struct {
	next    func() ([]string, error)
	pending bytes.Buffer
	err     error
}

func (t *rowText) Read(p []byte) (int, error) {
	for t.err == nil && t.pending.Len() < len(p) {
		var cells []string
		if cells, t.err = t.next(); t.err == nil {
			t.writeRow(cells)
		}
	}
	if t.pending.Len() == 0 {
		return 0, t.err
	}
	return t.pending.Read(p)
}

func (t *rowText) writeRow(cells []string) {
	for place, cell := range cells {
		if place > 0 {
			t.pending.WriteByte('\t')
		}
		t.pending.WriteString(escapeCell.Replace(cell))
	}
	t.pending.WriteByte('\n')
}

// splitPrecut appends the cells of a line that rowText wrote.
func splitPrecut(line string, cells []string) []string {
	for cell := range strings.SplitSeq(line, "\t") {
		if strings.Contains(cell, `\`) {
			cell = unescapeCell.Replace(cell)
		}
		cells = append(cells, cell)
	}
	return cells
}
