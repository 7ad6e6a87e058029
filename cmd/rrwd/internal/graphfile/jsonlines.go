package graphfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxPaths bounds the columns, since some objects use ids as the names of members.
const maxPaths = 4096

// jsonLines is the dialect of one object a line. Each path to a value, such as user.name, is a
// column, numbered in order of first appearance. Numbers keep their spelling, so large ids stay exact.
type jsonLines struct {
	table   *table
	columns map[string]int
	options jsontext.Options

	line    string
	cells   []string
	lists   map[int][]string // of the columns that lie in arrays
	present []bool
	buffer  bytes.Buffer
	decoder jsontext.Decoder
}

func (t *table) openObjects() error {
	j := &jsonLines{
		table: t, columns: map[string]int{}, lists: map[int][]string{},
		options: jsontext.AllowInvalidUTF8(t.kind == messagesKind),
	}
	t.dialect = j
	for ahead := t.in.lookAhead(); ahead.Rows < sampleRows; {
		cells, err := j.read(ahead, nil)
		if err != nil && !isQuestion(err) {
			break // The real reading reports an error in its turn.
		} else if err == nil {
			t.sample = append(t.sample, sampleRow{cells: cells})
		}
	}
	if t.sample == nil {
		t.places = slices.Repeat([]int{-1}, len(t.roles))
		return nil
	}
	t.in.rows = [][]string{t.names}
	for _, row := range t.sample[:min(len(t.sample), shownRows-1)] {
		cells := slices.Clone(row.cells)
		for place, cell := range cells {
			if isList(cell) {
				cells[place] = "[" + strings.Join(splitList(nil, cell, ""), ", ") + "]"
			}
		}
		t.in.rows = append(t.in.rows, cells)
	}
	if t.kind == messagesKind && slices.Contains(t.names, "bot_id") { // In Slack, only a bot has a "username".
		t.roles[messageAuthor].names = []string{"user"}
	}
	err := t.place()
	// The rows of a file that is one object may lie in one of its arrays.
	if q, asks := errors.AsType[*Question](err); asks && len(t.sample) == 1 && t.opts.Records == "" {
		arrays, _ := outline(t.in.rest)
		q.edits = slices.Concat(withRecords(arrays), q.edits)
	}
	return err
}

func (j *jsonLines) has(_ []string, place int) bool { return place >= 0 && j.present[place] }

func (j *jsonLines) read(in *input, cells []string) ([]string, error) {
	for {
		line, err := in.rowLine()
		switch {
		case err != nil:
			return nil, err
		case trimRight(line) == "":
			in.Empty++
		case hasCommentMark(line) || strings.HasPrefix(line, "//"):
			in.Skipped++
		default:
			in.Rows++
			if err := j.object(line, cells); err != nil {
				return nil, badRow(err)
			}
			return j.cells, nil
		}
	}
}

func (j *jsonLines) object(line string, cells []string) error {
	j.line, j.cells = line, cells[:0]
	j.cells = append(j.cells, make([]string, len(j.present))...)
	clear(j.present)
	clear(j.lists)
	j.buffer.Reset()
	j.buffer.WriteString(line)
	j.decoder.Reset(&j.buffer, j.options)
	if j.decoder.PeekKind() != '{' {
		return fmt.Errorf("%.40q is not a JSON object", line)
	}
	if err := j.walk("", false); err != nil {
		return err
	}
	if rest := strings.TrimSpace(line[j.decoder.InputOffset():]); rest != "" && rest != "," {
		return fmt.Errorf("%.40q follows the object", rest)
	}
	for column, values := range j.lists {
		j.cells[column] = listMark + strings.Join(values, listMark)
	}
	return nil
}

// walk puts the next value, and those inside it, into their columns.
func (j *jsonLines) walk(path string, inList bool) error {
	text, kind, err := j.token()
	if err != nil {
		return err
	}
	if kind != '{' && kind != '[' {
		if inList || isList(text) { // A NUL must not pass for the mark of a list. This byte is refused in a key too.
			text = strings.ReplaceAll(text, listMark, "\xff")
		}
		j.put(path, text, inList)
		return nil
	}
	if path != "" && !j.isWanted(path) {
		for depth := j.decoder.StackDepth(); err == nil && j.decoder.StackDepth() >= depth; {
			_, _, err = j.token()
		}
		return err
	}
	if column, known := j.columns[path]; known && !inList {
		j.cells[column], j.present[column] = listMark, true
	}
	for next := j.decoder.PeekKind(); next != '}' && next != ']'; next = j.decoder.PeekKind() {
		inner := path
		if kind == '{' {
			name, _, err := j.token()
			if err != nil {
				return err
			}
			// Rich text is an array of strings and of objects that name their string alike.
			if !inList || name != path {
				inner = joinPath(path, name)
			}
		}
		if err := j.walk(inner, inList || kind == '['); err != nil {
			return err
		}
	}
	if kind == '[' && j.table.places != nil {
		j.markPresentBelow(path)
	}
	_, _, err = j.token()
	return err
}

// markPresentBelow lets an empty array stand for no items, and not for a missing member.
func (j *jsonLines) markPresentBelow(path string) {
	for _, place := range j.table.places {
		if place >= 0 && !j.present[place] && isWithin(j.table.names[place], path) {
			j.cells[place], j.present[place] = listMark, true
		}
	}
}

func joinPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func isWithin(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.')
}

// isWanted reports whether a column that is read lies at or below a path. Until they are placed, all may be.
func (j *jsonLines) isWanted(path string) bool {
	t := j.table
	within := func(place int) bool { return isWithin(cellAt(t.names, place), path) }
	return t.places == nil || slices.ContainsFunc(t.places, within) || slices.ContainsFunc(t.conditions, func(c condition) bool { return within(c.place) })
}

// token returns the text of the next token: "" for null.
func (j *jsonLines) token() (string, jsontext.Kind, error) {
	start := j.decoder.InputOffset()
	token, err := j.decoder.ReadToken()
	if err != nil {
		// Not wrapped: the end of a line must not pass for the end of the file.
		return "", 0, errors.New(err.Error())
	}
	if j.decoder.StackDepth() > MaxDepth {
		return "", 0, errTooDeep
	}
	text := strings.TrimLeft(j.line[start:j.decoder.InputOffset()], " \t,:")
	switch kind := token.Kind(); {
	case kind == 'n':
		return "", kind, nil
	case kind != '"':
		return text, kind, nil
	case strings.Contains(text, `\`):
		return token.String(), kind, nil
	default:
		return text[1 : len(text)-1], kind, nil
	}
}

// put fills a cell. Writers often leave a member out until it has a value, so a path that is new can
// still take a role that has no column.
func (j *jsonLines) put(path, text string, inList bool) {
	t := j.table
	column, known := j.columns[path]
	if !known {
		if hasRole := t.places != nil && j.takeRole(path); !hasRole && len(t.names) >= maxPaths {
			return
		}
		if column = j.addColumn(strings.Clone(path)); t.places != nil {
			t.report()
		}
	}
	if j.cells[column], j.present[column] = text, true; inList {
		j.lists[column] = append(j.lists[column], text)
	}
}

func (j *jsonLines) addColumn(path string) (column int) {
	t := j.table
	column = len(t.names)
	j.columns[path], t.names, t.width = column, append(t.names, path), column+1
	j.cells, j.present = append(j.cells, ""), append(j.present, false)
	return column
}

// takeRole gives the next column the role that its path names, if that has no column yet.
func (j *jsonLines) takeRole(path string) bool {
	t := j.table
	for i, r := range t.roles {
		if t.places[i] < 0 && r.choice != NoColumn && r.find([]string{path}) == 0 {
			t.places[i] = len(t.names)
			return true
		}
	}
	return false
}
