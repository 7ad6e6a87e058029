package graphfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A layout is what stands above the data of a delimited file.
type layout struct {
	skip  int      // the last line before the data
	names []string // nil without a header
	data  []sampleRow
}

// findLayout tells titles and the header from data. comment is the last one
// above the first row, where SNAP and NumPy put the header.
func findLayout(in *input, s sample, roles []role, comment string, opts Options) (layout, error) {
	if opts.NoHeader || len(s.rows) == 0 {
		return layout{data: s.rows}, nil
	}
	if at := s.namedHeader(roles); at >= 0 {
		header := s.rows[at]
		if !opts.Header && s.couldBeData(at) {
			in.row = header.first
			return layout{}, ask(fmt.Errorf("%.60q could be the header or data; say --no-header, or --header to read only what is below it", s.join(header)),
				withHeader, withNoHeader)
		}
		return layout{header.last, header.cells, s.rows[at+1:]}, nil
	}

	rows := s.rows[max(0, slices.IndexFunc(s.rows, func(row sampleRow) bool { return filled(row.cells) != 1 })):]
	first, below := rows[0], rows[1:]
	in.row = first.first
	named := len(slices.DeleteFunc(slices.Clone(roles), func(r role) bool { return r.find(first.cells) < 0 }))
	isWords := !slices.ContainsFunc(first.cells, isPlainNumber) && !anyRecurs(first, below, numberedAlike)
	switch {
	case opts.Header, columnsHeadedBy(first, below) > 0, numbersColumns(first, below), named > 0 && slices.ContainsFunc(roles, role.wantsName),
		isWords && (named > 1 || len(first.cells) > 2 && s.itemHeader() == 0 ||
			slices.ContainsFunc([]string{edgesKind, basketsKind, messagesKind}, func(kind string) bool { return hasRoles(first.cells, usualRoles(kind)) })):
		if first.cells == nil {
			return layout{}, errors.New("the header has a stray quote")
		}
		return layout{first.last, first.cells, below}, nil
	case hasRoles(first.cells, roles) && slices.ContainsFunc(first.cells, isDigits) && !anyRecurs(first, below, sameKey):
		return layout{}, ask(fmt.Errorf("%.60q looks like a header, but one name is a number; say --header or --no-header", s.join(first)),
			withHeader, withNoHeader)
	case headsCodes(first, below):
		return layout{}, ask(fmt.Errorf("%.60q could be the header or data; say --header or --no-header", s.join(first)), withHeader, withNoHeader)
	}
	l := layout{skip: first.first - 1, data: rows}
	if names := s.commentedHeader(comment); namesRoles(names, roles) {
		l.names = names
	}
	return l, nil
}

func withHeader(a *Answer)   { a.Options.Header = true }
func withNoHeader(a *Answer) { a.Options.NoHeader = true }

// headsCodes reports whether a row without a digit stands above a long column of codes such as "B-17".
func headsCodes(row sampleRow, below []sampleRow) bool {
	const enough = 8
	hasDigit := func(cell string) bool { return strings.ContainsAny(cell, "0123456789") }
	for place := range row.cells {
		if cells := column(below, place); len(cells) >= enough && all(cells, hasDigit) {
			return !slices.ContainsFunc(row.cells, hasDigit) && !anyRecurs(row, below, sameKey)
		}
	}
	return false
}

// numbersColumns reports whether a row is the 0,1,2 that pandas writes above columns without names.
func numbersColumns(row sampleRow, below []sampleRow) bool {
	if len(row.cells) > 2 && row.cells[0] == "" {
		return row.cells[1] == "0" && counts(row.cells[1:])
	}
	return len(row.cells) > 1 && row.cells[0] == "0" && counts(row.cells) && all(column(below, 0), func(cell string) bool { return !isNumber(cell) })
}

// omitsRowNames reports whether each row begins with a number that has no heading, as R's write.table has it.
// Between commas, one more cell is as likely a decimal comma.
func (s sample) omitsRowNames(l layout) bool {
	ids := column(l.data, 0)
	return l.names != nil && s.delimiter != "," && all(ids, isDigits) && distinct(ids) == len(l.data) && len(column(l.data, len(l.names))) > 0 &&
		!slices.ContainsFunc(l.data, func(row sampleRow) bool { return len(row.cells) != len(l.names)+1 }) && len(ids) > 1
}

// namedHeader returns the first row that names every required role, or -1.
func (s sample) namedHeader(roles []role) int {
	for at, row := range s.rows {
		if !namesRoles(row.cells, roles) {
			continue
		}
		// Split at its spaces, a title such as "Links from source to target" names them too.
		if s.delimiter != spaces || slices.ContainsFunc(s.rows[min(at+1, len(s.rows)-1):], func(below sampleRow) bool {
			return len(below.cells) == len(row.cells)
		}) {
			return at
		}
	}
	return -1
}

// couldBeData reports whether the rows above a row of usual names may be more
// than titles, or it may itself join words or toy keys such as node1 and node2.
func (s sample) couldBeData(at int) bool {
	header := s.rows[at].cells
	if slices.ContainsFunc(s.rows[:at], func(row sampleRow) bool {
		return filled(row.cells) >= filled(header) && len(row.cells) == len(header) && slices.ContainsFunc(row.cells, isNumber)
	}) {
		return true
	}
	if len(header) > 2 && columnsHeadedBy(s.rows[at], s.rows[at+1:]) > 0 {
		return false
	}
	adjoins := at > 0 && s.rows[at-1].last+1 == s.rows[at].first
	if adjoins && filled(s.rows[at-1].cells) == len(header) {
		return true
	}
	return len(header) == 2 && anyRecurs(s.rows[at], s.rows[at+1:], numberedAlike)
}

// anyRecurs reports whether one of a row's first two cells is a word that other rows hold too, as keys are.
func anyRecurs(row sampleRow, below []sampleRow, alike func(a, b string) bool) bool {
	return slices.ContainsFunc(row.cells[:min(2, len(row.cells))], func(cell string) bool {
		return cell != "" && !isPlainNumber(cell) && slices.ContainsFunc(below, func(other sampleRow) bool {
			return !slices.Equal(other.cells, row.cells) && slices.ContainsFunc(other.cells, func(key string) bool { return alike(cell, key) })
		})
	})
}

func sameKey(a, b string) bool { return a == b }

// numberedAlike also holds for keys such as node1 and node3.
func numberedAlike(a, b string) bool {
	const digits = "0123456789"
	stem := strings.TrimRight(a, digits)
	return a == b || stem != a && stem == strings.TrimRight(b, digits)
}

// columnsHeadedBy counts the columns of numbers or times that a row of words stands above.
func columnsHeadedBy(row sampleRow, below []sampleRow) (n int) {
	typed := func(cell string) bool { return isNumber(cell) || isTime(cell) }
	if slices.ContainsFunc(row.cells, typed) {
		return 0
	}
	for place, name := range row.cells {
		if name != "" && all(column(below, place), typed) {
			n++
		}
	}
	return n
}

func (s sample) commentedHeader(comment string) []string {
	for _, line := range []string{strings.TrimLeft(comment, "#% \t"), comment} {
		if cells := s.cellsOf(line); len(cells) == s.width {
			return cells
		}
	}
	return nil
}

// cellsOf splits one line on its own. It returns nil if that fails.
func (d delimited) cellsOf(line string) []string {
	cells, _ := d.split(&input{err: io.EOF}, line, []string{})
	return cells
}

// skipThrough passes over the lines up to and including last.
func (d delimited) skipThrough(in *input, last int) error {
	for in.Lines < last {
		line, err := in.line()
		if err != nil {
			return err
		}
		if cells := d.cellsOf(line); cells != nil && filled(cells) == 0 {
			in.Empty++
		} else {
			in.Skipped++
		}
	}
	return nil
}

func (s sample) join(row sampleRow) string { return strings.Join(row.cells, s.delimiter) }

// leadingComments returns the first and last comment above the first row.
func leadingComments(in *input) (first, last string) {
	for ahead := in.lookAhead(); ; {
		line, err := ahead.line()
		switch {
		case err == nil && trimRight(line) == "":
		case err != nil || !isComment(line):
			return first, last
		case first == "":
			first, last = line, line
		default:
			last = line
		}
	}
}
