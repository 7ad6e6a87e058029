package graphfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// usualRecords are the paths at which services put the array of rows in an answer or an export.
var usualRecords = strings.Fields("data data.children messages feed posts statuses tweets orderedItems orders results records rows edges")

var (
	// scriptOpening is what Twitter's archive puts before its arrays.
	scriptOpening = regexp.MustCompile(`^window\.[\w.]+ *= *`)
	// spreadOpening begins an array, or an object that goes on in the next line.
	spreadOpening = regexp.MustCompile(`^\s*(?:\[|\{(?:[^\r\n]*[,\[{:])?[ \t]*[\r\n]\s*["{\[])`)
	objectLine    = regexp.MustCompile(`^\s*\{[^\r\n]*\},[ \t]*[\r\n]\s*\{`)
	arrayOpening  = regexp.MustCompile(`^\s*\[\s*(?:\[|[^\s{\]])`)
)

// unpackJSON turns any JSON but one object a line into that, or into rows of cells if its records are arrays.
func unpackJSON(in *input, roles []role, path string) error {
	in.rest = in.rest[len(scriptOpening.FindString(in.rest)):]
	if arrays, members := outline(in.rest); path == "" && roles[0].find(members) < 0 {
		arrays = slices.DeleteFunc(arrays, func(path string) bool { return !slices.Contains(usualRecords, path) })
		path = cellAt(arrays, 0)
		if len(arrays) > 1 {
			return ask(fmt.Errorf("the rows could be in any of %q; choose with --records", arrays), withRecords(arrays)...)
		}
	}
	if path == "" && (!spreadOpening.MatchString(in.rest) || objectLine.MatchString(in.rest)) {
		return nil
	}
	records := &jsonRecords{path: path, source: &io.LimitedReader{R: in.remainder()}}
	// The rows are checked when they are read, where a bad one can be skipped.
	records.decoder = jsontext.NewDecoder(records.source, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if in.records = true; path == "" && arrayOpening.MatchString(in.rest) {
		records.flat = !strings.HasPrefix(strings.TrimLeft(strings.TrimSpace(in.rest)[1:], " \t\r\n"), "[")
		in.readRows(rowSource{format: JSONLines, next: records.cells})
	} else {
		in.src, in.rest, in.err = records, "", nil
	}
	in.fill()
	return nil
}

func withRecords(paths []string) (edits []edit) {
	for _, path := range paths {
		edits = append(edits, func(a *Answer) { a.Options.Records = path })
	}
	return edits
}

// outline returns the paths of the first object's arrays of objects, and the names of its other members.
func outline(start string) (arrays, members []string) {
	d := jsontext.NewDecoder(strings.NewReader(start), jsontext.AllowInvalidUTF8(true))
	if d.PeekKind() == '[' {
		_, _ = d.ReadToken() // The next read fails if this one does.
	}
	var walk func(path string)
	walk = func(path string) {
		switch token, _ := d.ReadToken(); {
		case token.Kind() == '{' && d.StackDepth() < MaxDepth:
			for d.PeekKind() == '"' {
				name, err := d.ReadToken()
				if err != nil {
					return
				}
				walk(joinPath(path, name.String()))
			}
		case token.Kind() == '[':
			if d.PeekKind() == '{' && path != "" {
				arrays = append(arrays, path)
			}
			for d.PeekKind() != ']' {
				if d.SkipValue() != nil {
					return
				}
			}
		default:
			members = append(members, path)
			return
		}
		_, _ = d.ReadToken()
	}
	walk("")
	return arrays, members
}

// jsonRecords streams the values at a path, passing through the arrays on the way.
type jsonRecords struct {
	path    string
	flat    bool // each outermost array is a record
	source  *io.LimitedReader
	decoder *jsontext.Decoder
	open    []string // the path of each array and object that is open
	found   bool
	pending bytes.Buffer
}

func (r *jsonRecords) next() (jsontext.Value, error) {
	record, err := r.search()
	switch {
	case err != nil && r.source.N <= 0:
		return nil, fmt.Errorf("the JSON value is %w; if it holds the rows, give their path to --records", errTooLong)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the JSON breaks off: unexpected EOF")
	case isEnd(err) && !r.found && r.path != "":
		return nil, fmt.Errorf("--records %q: the file has no such member", r.path)
	}
	return record, err
}

func (r *jsonRecords) search() (jsontext.Value, error) {
	for d := r.decoder; ; {
		r.source.N = 2 * MaxLineBytes // The decoder reads a little ahead.
		path, inArray := "", false
		if depth := len(r.open); depth > 0 {
			container, _ := d.StackIndex(depth)
			if path, inArray = r.open[depth-1], container == '['; !inArray && d.PeekKind() != '}' {
				name, err := d.ReadToken()
				if err != nil {
					return nil, err
				}
				path = joinPath(path, name.String())
			}
		}
		r.found = r.found || path == r.path
		switch kind := d.PeekKind(); {
		case kind == '}' || kind == ']':
			r.open = r.open[:max(len(r.open)-1, 0)]
		case path == r.path && (kind != '[' || inArray || r.flat):
			return d.ReadValue()
		case len(r.open) == MaxDepth:
			return nil, errTooDeep
		case kind == '{' || kind == '[':
			r.open = append(r.open, path)
		}
		if _, err := d.ReadToken(); err != nil {
			return nil, err
		}
	}
}

// Read spells each record as one line.
func (r *jsonRecords) Read(p []byte) (int, error) {
	if r.pending.Len() == 0 {
		record, err := r.next()
		if err != nil {
			return 0, err
		}
		r.pending.Write(record)
		for i, c := range r.pending.Bytes() {
			if c == '\n' || c == '\r' { // JSON allows these only between tokens.
				r.pending.Bytes()[i] = ' '
			}
		}
		r.pending.WriteByte('\n')
	}
	return r.pending.Read(p)
}

// cells returns the elements of the next record, which must be an array.
func (r *jsonRecords) cells() (cells []string, _ error) {
	record, err := r.next()
	if err != nil {
		return nil, err
	}
	d := jsontext.NewDecoder(bytes.NewReader(record))
	if token, _ := d.ReadToken(); token.Kind() != '[' {
		return nil, fmt.Errorf("%.40q is not an array, as the first record is", record)
	}
	for d.PeekKind() != ']' {
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		if value.Kind() == 'n' {
			value = nil
		}
		cells = append(cells, unquoteElement(string(value)))
	}
	return cells, nil
}
