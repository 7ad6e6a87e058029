package graphfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var errUnclosed = errors.New("a quote is opened and never closed")

func withNoQuotes(a *Answer) { a.Options.NoQuotes = true }

// splitPlain is split in one pass, for the great majority of lines: those with
// two or more cells, none empty, and no blank, quote, comment mark or brace.
func (d delimited) splitPlain(line string, cells []string) (_ []string, ok bool) {
	delimiter, start := d.delimiter[0], 0
	for i := range len(line) {
		switch c := line[i]; {
		case c == delimiter && i > start:
			cells, start = append(cells, line[start:i]), i+1
		case c == delimiter || c <= '%' || c == '{':
			return cells, false
		}
	}
	return append(cells, line[start:]), len(d.delimiter) == 1 && 0 < start && start < len(line)
}

// split appends the cells of the row that starts with line. Blanks around a
// cell are padding unless they are in quotes.
func (d delimited) split(in *input, line string, cells []string) ([]string, error) {
	if d.precut {
		return splitPrecut(line, cells), nil
	}
	for more := true; more; {
		var cell string
		switch line = trimLeft(line, d.delimiter); {
		case line == "" && d.delimiter == spaces:
			return cells, nil
		case d.opensQuote(line, len(cells)):
			var err error
			if cell, line, more, err = d.cutQuoted(in, line); err != nil {
				return nil, err
			}
		case len(cells) == dictPlace && isPythonDict(line):
			cell, more = trimRight(line), false
		default:
			cell, line, more = d.cut(line)
			cell = trimRight(cell)
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// quotation matches a cell such as: "Hello" she said.
var quotation = regexp.MustCompile(`^"(?:[^"\t]|"")*"(?:[^"\t ]| +[^\t ])`)

// opensQuote reports whether the cell at place is quoted. Many files with tabs
// quote nothing; in the first cell, though, a quotation shows a wrong delimiter.
func (d delimited) opensQuote(line string, place int) bool {
	return strings.HasPrefix(line, `"`) && !d.noQuotes && (d.delimiter != "\t" || place == 0 || !quotation.MatchString(line))
}

func (d delimited) cut(line string) (cell, rest string, found bool) {
	if d.delimiter != spaces {
		return strings.Cut(line, d.delimiter)
	}
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], line[i+1:], true
	}
	return line, "", false
}

func (d delimited) cutQuoted(in *input, line string) (cell, rest string, found bool, err error) {
	if cell, rest, err = unquote(in, line[1:]); errors.Is(err, errUnclosed) && !d.keysAreNumbers {
		return "", "", false, ask(fmt.Errorf("%w; if quotes are just text, say --no-quotes", err), withNoQuotes)
	} else if err != nil {
		return "", "", false, err
	}
	padding, rest, found := d.cut(rest)
	if trimRight(padding) != "" {
		err = badRow(fmt.Errorf("%.40q follows the quoted cell %.40q; double a quote inside a cell, or see --no-quotes", padding, cell), withNoQuotes)
	}
	if !d.keysAreNumbers { // else it is a label, which no export has guarded
		cell = unguardFormula(cell)
	}
	return cell, rest, found, err
}

// unquote reads a cell from just after its opening quote, across lines if need be.
func unquote(in *input, line string) (cell, rest string, err error) {
	var earlier []byte
	for row := in.row; ; {
		part, after, closed := strings.Cut(line, `"`)
		switch {
		case len(earlier) > MaxLineBytes:
			return "", "", fmt.Errorf("the quoted cell %.40q is %w", earlier, errTooLong)
		case !closed:
			earlier = append(append(earlier, part...), in.lineEnd...)
			line, err = in.line()
			if in.row = row; isEnd(err) {
				err = errUnclosed
			}
			if err != nil {
				return "", "", err
			}
			in.Continued++
		case strings.HasPrefix(after, `"`):
			earlier, line = append(append(earlier, part...), '"'), after[1:]
		default:
			return string(earlier) + part, after, nil
		}
	}
}

// trimLeft drops padding, but not a tab that is the delimiter.
func trimLeft(s, delimiter string) string {
	for s != "" && (s[0] == ' ' || s[0] == '\t' && delimiter != "\t") {
		s = s[1:]
	}
	return s
}

func trimRight(s string) string { return strings.TrimRight(s, " \t") }
