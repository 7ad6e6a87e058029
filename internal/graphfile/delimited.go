package graphfile

import (
	"errors"
	"fmt"
	"strings"
)

// spaces, as a delimiter, stands for any run of spaces and tabs.
const spaces = " "

// delimited is the dialect of CSV and its relatives. Unlike encoding/csv it
// takes delimiters of several bytes, and keeps line ends in quotes as they are.
type delimited struct {
	delimiter string
	// keysAreNumbers lets # and % start a comment whatever follows them.
	keysAreNumbers bool
	// loneCells says that a row of one cell is data, even the cell "#flood".
	loneCells bool
}

func (d delimited) read(in *input, cells []string) ([]string, error) {
	for {
		line, err := in.line()
		if err != nil {
			return nil, err
		}
		marked := hasCommentMark(line)
		if marked && (d.keysAreNumbers || isComment(line)) {
			in.Skipped++
			continue
		}
		if cells, err = d.split(in, line, cells[:0]); err != nil {
			return nil, err
		}
		// Edge lists of numbers are split at any blank, so a stray space can stand for a tab.
		if len(cells) == 1 && d.delimiter == "\t" && !d.loneCells {
			if words := strings.Fields(line); all(words, isPlainNumber) {
				cells = words
			}
		}
		switch n := filled(cells); {
		case n == 0:
			in.Empty++
		case n == 1 && marked && !d.loneCells:
			in.Skipped++
		default:
			in.Rows++
			return cells, nil
		}
	}
}

func hasCommentMark(line string) bool {
	line = trimLeft(line, "")
	return line != "" && (line[0] == '#' || line[0] == '%')
}

// isComment tells "# a note" and "%-----" from keys such as "#flood".
func isComment(line string) bool {
	line = trimLeft(line, "")
	return hasCommentMark(line) && (len(line) == 1 || strings.IndexByte(" \t#%-=*!", line[1]) >= 0)
}

// split appends the cells of the row that starts with line. Blanks around a
// cell are padding unless they are in quotes.
func (d delimited) split(in *input, line string, cells []string) ([]string, error) {
	for more := true; more; {
		var cell string
		switch line = trimLeft(line, d.delimiter); {
		case line == "" && d.delimiter == spaces:
			return cells, nil
		case strings.HasPrefix(line, `"`):
			var padding string
			var err error
			if cell, line, err = unquote(in, line[1:]); err != nil {
				return nil, err
			}
			if padding, line, more = d.cut(line); trimRight(padding) != "" {
				return nil, fmt.Errorf("%.40q follows the quoted cell %.40q; double a quote inside a cell, or set --delimiter", padding, cell)
			}
		case len(cells) == 2 && isPythonDict(line):
			cell, more = trimRight(line), false
		default:
			cell, line, more = d.cut(line)
			cell = trimRight(cell)
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

func (d delimited) cut(line string) (cell, rest string, found bool) {
	if len(d.delimiter) > 1 {
		return strings.Cut(line, d.delimiter)
	}
	// Cells are short, and a plain loop beats the set-up of a vectorised search.
	one, other := d.delimiter[0], d.delimiter[0]
	if one == ' ' {
		other = '\t'
	}
	for i := range len(line) {
		if line[i] == one || line[i] == other {
			return line[:i], line[i+1:], true
		}
	}
	return line, "", false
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
				err = errors.New("a quote is opened and never closed")
			}
			if err != nil {
				return "", "", err
			}
			in.Continued++
		case strings.HasPrefix(after, `"`):
			earlier, line = append(append(earlier, part...), '"'), after[1:]
		default:
			return unguardFormula(string(earlier) + part), after, nil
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

func trimRight(s string) string {
	for s != "" && (s[len(s)-1] == ' ' || s[len(s)-1] == '\t') {
		s = s[:len(s)-1]
	}
	return s
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}
