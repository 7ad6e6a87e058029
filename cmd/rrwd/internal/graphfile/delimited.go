package graphfile

import (
	"regexp"
	"strings"
)

// spaces, as a delimiter, stands for any run of spaces and tabs.
const spaces = " "

// excelHint is the first line by which a file tells Excel its delimiter.
var excelHint = regexp.MustCompile(`^sep=\W+$`)

// delimited is the dialect of CSV and its relatives. Unlike encoding/csv it
// takes delimiters of several bytes, and keeps line ends in quotes as they are.
type delimited struct {
	delimiter string
	noQuotes  bool
	precut    bool // the lines spell a [rowSource], which has no quotes and no comments
	// keysAreNumbers lets # and % start a comment whatever follows them.
	keysAreNumbers bool
	// loneCells says that a row of one cell is data, even the cell "#flood".
	loneCells bool
	// straySpaces accepts a row of numbers set apart by spaces. Most tools split
	// at any blank, so such rows survive in published lists that use tabs.
	straySpaces bool
}

func (d delimited) read(in *input, cells []string) ([]string, error) {
	for {
		line, err := in.rowLine()
		if err != nil {
			return nil, err
		}
		var plain bool
		if cells, plain = d.splitPlain(line, cells[:0]); plain && in.Lines > 1 && !d.precut {
			in.Rows++
			return cells, nil
		}
		marked := hasCommentMark(line) && !d.precut
		if marked && (d.keysAreNumbers || isComment(line)) || in.Lines == 1 && excelHint.MatchString(line) {
			in.Skipped++
			continue
		}
		if cells, err = d.split(in, line, cells[:0]); err != nil {
			if isQuestion(err) {
				in.Rows++
			}
			return nil, err
		}
		if len(cells) == 1 && d.straySpaces {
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

// eachRow visits the rows up to the end or the first error.
func eachRow(in *input, d dialect, visit func(cells []string) error) (err error) {
	var cells []string
	for {
		if cells, err = d.read(in, cells); err != nil {
			if isEnd(err) {
				return nil
			}
			return err
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
}

func (delimited) has(cells []string, place int) bool { return place < len(cells) }

func hasCommentMark(line string) bool {
	line = trimLeft(line, "")
	return line != "" && (line[0] == '#' || line[0] == '%')
}

// isComment tells "# a note" and "%-----" from keys such as "#flood" and "##ing".
func isComment(line string) bool {
	text := strings.TrimLeft(trimLeft(line, ""), "#%-=*")
	return hasCommentMark(line) && (text == "" || text[0] == ' ' || text[0] == '\t')
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}
