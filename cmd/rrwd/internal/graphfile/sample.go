package graphfile

import (
	"slices"
	"strings"
)

const sampleRows = 100

// delimiters are in order of preference: the later ones are also found in keys
// and numbers, so they win only by explaining the rows better.
var delimiters = []string{"\t", "::", ";", "|", ",", spaces}

// A sample is the first rows of a file as one delimiter splits them.
type sample struct {
	delimited
	rows  []sampleRow
	width int // the most common number of cells
}

type sampleRow struct {
	cells       []string // nil if the row could not be split
	first, last int      // lines
}

func takeSample(in *input, d delimited) sample {
	s, ahead, widths := sample{delimited: d}, in.lookAhead(), map[int]int{}
	for len(s.rows) < sampleRows {
		before := ahead.Lines
		cells, _ := d.read(ahead, nil) // the real reading reports the error
		if cells == nil && (ahead.Lines == before || ahead.rest == "") {
			break
		}
		s.rows = append(s.rows, sampleRow{cells, ahead.row, ahead.Lines})
		if widths[len(cells)]++; widths[len(cells)] >= widths[s.width] {
			s.width = len(cells)
		}
	}
	return s
}

// bestSample splits the first rows by the given delimiter, or else by the one
// that scores highest.
func bestSample(in *input, opts Options, score func(sample) int) sample {
	candidates := delimiters
	if opts.Delimiter != "" {
		candidates = []string{spelled(opts.Delimiter)}
	}
	if in.precut {
		candidates = []string{"\t"}
	}
	best := sample{delimited: delimited{delimiter: ",", loneCells: opts.Wide}}
	bestScore := -1
	for _, delimiter := range candidates {
		s := takeSample(in, delimited{delimiter: delimiter, noQuotes: opts.NoQuotes, loneCells: opts.Wide, precut: in.precut})
		// Where nothing splits, a comma gives the least surprising report.
		if n := score(s); n > bestScore || bestScore == 0 && delimiter == "," {
			best, bestScore = s, n
		}
	}
	if !in.precut {
		in.Delimiter = best.delimiter
	}
	in.rows = nil
	for _, row := range best.rows[:min(len(best.rows), shownRows)] {
		in.rows = append(in.rows, row.cells)
	}
	return best
}

// regularity scores how much the rows look like those of one table.
func (s sample) regularity() (score int) {
	for _, row := range s.rows {
		// Split at its blank, "green tea,cake" would seem to have two keys.
		if s.delimiter == spaces && slices.ContainsFunc(row.cells[:min(len(row.cells), 2)], holdsDelimiter) {
			score -= 4
			continue
		}
		if len(row.cells) < 2 {
			continue
		}
		score++
		if len(row.cells) == s.width {
			score++
		}
		// These explain a comma or a tab that would otherwise win a tie.
		if all(row.cells, isPlainNumber) || len(row.cells) > 2 && holdsOwnCommas(row.cells[2]) {
			score++
		}
	}
	// A wrong delimiter breaks quoted cells into more rows, which must not count for it.
	return max(score, 0) * sampleRows / max(len(s.rows), 1)
}

func holdsDelimiter(cell string) bool { return strings.ContainsAny(cell, ",;") && !isNumber(cell) }

func holdsOwnCommas(cell string) bool {
	return isPythonDict(cell) || strings.Contains(cell, ",") && isNumber(cell)
}

// column returns the filled cells that the rows have in one place.
func column(rows []sampleRow, place int) (cells []string) {
	for _, row := range rows {
		if 0 <= place && place < len(row.cells) && row.cells[place] != "" {
			cells = append(cells, row.cells[place])
		}
	}
	return cells
}

// all reports whether there are cells and every one of them fits.
func all(cells []string, fits func(string) bool) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return !fits(cell) })
}
