package graphfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A dialect turns lines into rows of cells, and counts the lines it passes over.
type dialect interface {
	// read returns the next row, in the memory of cells, or else io.EOF.
	read(in *input, cells []string) ([]string, error)
	// has reports whether the last row has a column, even an empty one.
	has(cells []string, place int) bool
}

// A table gives the rows of delimited text or JSON by role, wherever the file keeps each role.
type table struct {
	in       *input
	kind     string
	opts     Options
	dialect  dialect
	sample   []sampleRow // the first rows of data
	names    []string    // of the columns; nil without a header
	header   []string    // which joined files repeat
	numbered bool        // the header only numbers the columns, as in "Item 1,Item 2"
	width    int         // cells past this many must be empty

	roles      []role
	places     []int // of each role's column, or -1
	clock      int   // the column that holds the time of day beside a date, or 0
	conditions []condition
}

// openTable finds the rows of a table and the columns of its roles.
func openTable(in *input, kind string, roles []role, opts Options) (*table, error) {
	t, err := newTable(in, kind, roles, opts)
	if err != nil {
		return nil, err
	}
	if t.hasObjects() {
		return t, t.openObjects()
	}
	return t, t.openDelimited(t.bestSample())
}

// newTable reads nothing yet, so that the caller may look at the table's shape first.
func newTable(in *input, kind string, roles []role, opts Options) (*table, error) {
	in.keepStart(kind, opts)
	if in.Format == JSONLines {
		if err := unpackJSON(in, roles, opts.Records); err != nil {
			return nil, err
		}
	} else if opts.Records != "" {
		return nil, fmt.Errorf("--records is for JSON, and this is %s", in.Format)
	}
	if in.Format != CSV && in.Format != JSONLines && !in.precut {
		return nil, fmt.Errorf("a %s file holds edges and nothing else", in.Format)
	}
	opts.Header = opts.Header || in.named
	t := &table{in: in, kind: kind, opts: opts, roles: roles}
	if t.hasObjects() && (opts.Wide || opts.Matrix) {
		return nil, errors.New("--wide and --matrix read delimited text or arrays, and these are objects")
	}
	return t, nil
}

func (t *table) hasObjects() bool { return t.in.Format == JSONLines && !t.in.precut }

func (t *table) bestSample() sample {
	return bestSample(t.in, t.opts, func(s sample) int {
		switch at := s.namedHeader(t.roles); {
		case at < 0 || t.opts.NoHeader:
			return s.regularity()
		case s.delimiter == spaces: // it may be a title, such as "Order Item Report"
			return math.MaxInt/2 - s.rows[at].first
		default: // the earliest header beats all else
			return math.MaxInt - s.rows[at].first
		}
	})
}

func (t *table) openDelimited(s sample) error {
	_, comment := leadingComments(t.in)
	l, err := findLayout(t.in, s, t.roles, comment, t.opts)
	if err != nil {
		return err
	}
	s.straySpaces = s.delimiter == "\t" && !s.precut
	t.header, t.names, t.sample = l.names, l.names, l.data
	t.numbered = l.names != nil && (slices.ContainsFunc(l.names, numberedHeading.MatchString) || numbersColumns(sampleRow{cells: l.names}, l.data))
	if s.omitsRowNames(l) {
		t.names = append([]string{""}, l.names...)
	}
	if t.dialect, t.width = s.delimited, len(t.names); t.names == nil {
		t.width = max(s.width, 2)
	}
	if err := s.skipThrough(t.in, l.skip); err != nil {
		return err
	}
	return t.place()
}

// openUnplaced starts below a header, if there is one, for a reader that takes rows of any length as they are.
func (t *table) openUnplaced(s sample, header int) error {
	t.dialect, t.roles, t.sample, t.width = s.delimited, nil, s.rows[header+1:], math.MaxInt
	if header >= 0 {
		t.names, t.header, t.in.Header = s.rows[header].cells, s.rows[header].cells, true
		if err := s.skipThrough(t.in, s.rows[header].last); err != nil {
			return err
		}
	}
	return t.placeConditions()
}

func (t *table) report() {
	t.in.Header, t.in.Columns, t.in.Unused = t.names != nil, nil, nil
	for i, place := range t.places {
		if place >= 0 && t.roles[i].flag != "" {
			t.in.Columns = append(t.in.Columns, Column{t.roles[i].flag, cellAt(t.names, place), place + 1})
		}
	}
	for place := range t.width {
		switch name := cellAt(t.names, place); {
		case slices.Contains(t.places, place), t.clock > 0 && place == t.clock:
		case name != "":
			t.in.Unused = append(t.in.Unused, name)
		default:
			t.in.Unused = append(t.in.Unused, strconv.Itoa(place+1))
		}
	}
}

func cellAt(cells []string, place int) string {
	if place < 0 || place >= len(cells) {
		return ""
	}
	return cells[place]
}
