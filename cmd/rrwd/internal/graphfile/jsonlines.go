package graphfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const maxMemberNames = 4096

// jsonLines is the dialect of one object a line. Each member name is a column,
// numbered in order of first appearance. Numbers keep their spelling, so large
// ids stay exact.
type jsonLines struct {
	table   *table
	names   []string
	columns map[string]int
	present []bool // of each column, in the last row
	line    bytes.Buffer
	decoder jsontext.Decoder
}

func (t *table) openJSONLines() error {
	j := &jsonLines{table: t, columns: map[string]int{}}
	t.dialect = j
	for ahead := t.in.lookAhead(); ahead.Rows < sampleRows; {
		if _, err := j.read(ahead, nil); isEnd(err) || errors.Is(err, errFarEnough) {
			break
		} else if err != nil {
			t.in.row = ahead.row
			return err
		}
	}
	if j.names == nil {
		return nil
	}
	t.width = len(j.names)
	return t.place(layout{names: j.names})
}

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
			if cells, err = j.members(line, cells); err != nil {
				return nil, err
			}
			return cells, j.checkRequired()
		}
	}
}

func (j *jsonLines) members(line string, cells []string) ([]string, error) {
	cells = append(cells[:0], make([]string, len(j.names))...)
	clear(j.present)
	j.line.Reset()
	j.line.WriteString(line)
	j.decoder.Reset(&j.line, jsontext.AllowInvalidUTF8(slices.ContainsFunc(j.table.roles, func(r role) bool { return r.prose })))
	if open, err := j.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, fmt.Errorf("%.40q is not a JSON object; %s", line, jsonAdvice)
	}
	for j.decoder.PeekKind() != '}' {
		name, _, err := j.value(line)
		if err != nil {
			return nil, err
		}
		column, err := j.column(name)
		if err != nil {
			return nil, err
		}
		if column == len(cells) {
			cells = append(cells, "")
		}
		var nested bool
		if cells[column], nested, err = j.value(line); err != nil {
			return nil, err
		}
		if role := slices.Index(j.table.places, column); nested && role >= 0 && j.table.roles[role].spare {
			cells[column] = ""
		} else if nested && role >= 0 {
			return nil, fmt.Errorf("%q is %.40s, and must be a string or a number", name, cells[column])
		}
		j.present[column] = true
	}
	if rest := strings.TrimSpace(line[j.decoder.InputOffset():]); rest != "}" {
		return nil, fmt.Errorf("the object ends in %.40q; %s", rest, jsonAdvice)
	}
	return cells, nil
}

const jsonAdvice = "JSON Lines has one object on each line, as jq -c '.[]' writes them"

// value returns the text of the next name or value: "" for null.
func (j *jsonLines) value(line string) (text string, nested bool, err error) {
	start := j.decoder.InputOffset()
	for {
		token, err := j.decoder.ReadToken()
		if err != nil {
			// Not wrapped: the end of a line must not pass for the end of the file.
			return "", false, errors.New(err.Error() + "; " + jsonAdvice)
		}
		if depth := j.decoder.StackDepth(); depth > MaxDepth {
			return "", false, errTooDeep
		} else if depth > 1 {
			continue
		}
		text = strings.TrimLeft(line[start:j.decoder.InputOffset()], " \t,:")
		switch kind := token.Kind(); {
		case kind == 'n':
			return "", false, nil
		case kind != '"':
			return text, kind == '}' || kind == ']', nil
		case strings.Contains(text, `\`):
			return token.String(), false, nil
		default:
			return text[1 : len(text)-1], false, nil
		}
	}
}

// column numbers a name. Writers often leave a member out until it has a
// value, so one that is new can still take an optional role.
func (j *jsonLines) column(name string) (int, error) {
	if column, known := j.columns[name]; known {
		return column, nil
	}
	column := len(j.names)
	if column == maxMemberNames {
		return 0, fmt.Errorf("the objects use more than the limit of %d member names", maxMemberNames)
	}
	name = strings.Clone(name)
	j.columns[name], j.names, j.present = column, append(j.names, name), append(j.present, false)
	if t := j.table; t.places != nil {
		for i, r := range t.roles {
			if t.places[i] < 0 && r.choice == "" && r.find([]string{name}) == 0 {
				t.places[i] = column
			}
		}
		t.width = len(j.names)
		t.report(j.names)
	}
	return column, nil
}

func (j *jsonLines) checkRequired() error {
	if j.names == nil {
		return errors.New("the object is empty")
	}
	for i, place := range j.table.places {
		if !j.table.roles[i].optional && !j.present[place] {
			return fmt.Errorf("the object has no %q", j.names[place])
		}
	}
	return nil
}
