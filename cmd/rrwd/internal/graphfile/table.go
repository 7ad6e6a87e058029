package graphfile

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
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
	return &table{in: in, kind: kind, opts: opts, roles: roles}, nil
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

// eachRow visits the rows that --where keeps. An error of visit that is no [Question] blames the row.
func (t *table) eachRow(visit func(cells []string) error) (err error) {
	in := t.in
	for cells := []string(nil); ; {
		cells, err = t.dialect.read(in, cells)
		switch {
		case err == nil:
			if err = t.take(cells, visit); err == nil {
				continue
			}
		case isEnd(err) || errors.Is(err, errFarEnough):
			if in.Values == 0 && in.Bad+in.Others > 0 {
				in.row = 0
				return ask(errors.New("none of the rows can be read"))
			}
			return nil
		case !isQuestion(err):
			return err
		}
		if cells == nil || t.hasObjects() {
			cells = []string{in.rowText}
		}
		if err := t.skipBad(cells, err); err != nil {
			return err
		}
	}
}

func (t *table) take(cells []string, visit func(cells []string) error) error {
	if t.header != nil && cells[0] == t.header[0] && slices.Equal(cells, t.header) {
		t.in.notData()
		return nil
	}
	if len(cells) > t.width && filled(cells[t.width:]) > 0 {
		return t.misshapen(fmt.Errorf("the row %.40q has more than the table's %d columns", cells[:t.width+1], t.width))
	}
	if t.conditions == nil {
		return visit(cells)
	}
	passes, err := t.passes(cells)
	if passes {
		return visit(cells)
	} else if err == nil {
		t.in.Filtered++
	}
	return err
}

// misshapen blames a row of the wrong length, or the table if it has many.
func (t *table) misshapen(problem error) error {
	if t.opts.SkipBad == "" && t.couldBeWide() && t.isRagged() {
		return ask(fmt.Errorf("%w; --wide reads rows of any length", problem), withWide)
	}
	return problem
}

// skipBad passes over a bad row if the user allows it, and otherwise asks.
func (t *table) skipBad(cells []string, err error) error {
	q, asks := errors.AsType[*Question](err)
	switch {
	case errors.Is(err, errStopped), asks && !q.badRow:
		return err
	case t.opts.SkipBad != "":
		if t.in.Bad++; t.opts.OnBadRow == nil {
			return nil
		}
		return t.opts.OnBadRow(t.in.row, err, cells)
	case !asks:
		q = badRow(err)
	}
	return ask(fmt.Errorf("%w; --skip-bad FILE leaves out such rows and writes them there", err),
		append([]edit{func(a *Answer) { a.Options.SkipBad = "bad-rows.csv" }}, q.edits...)...)
}

// each visits every row, with one value for each role: "" where there is none.
func (t *table) each(visit func(values []string) error) error {
	values := make([]string, len(t.roles))
	return t.eachRow(func(cells []string) error {
		for i, place := range t.places {
			r, value := &t.roles[i], cellAt(cells, place)
			switch {
			case value == "" && r.defining && t.hasObjects() && !t.dialect.has(cells, place):
				t.in.Others++
				return nil
			case value == "" && !r.optional && t.hasObjects() && !t.dialect.has(cells, place):
				return fmt.Errorf("the object has no %q", cellAt(t.names, place))
			case value == "" && !r.optional && !t.dialect.has(cells, place):
				return t.misshapen(fmt.Errorf("the row %.40q has no column %d for the %s", cells, place+1, r.flag))
			case isList(value) && !r.many && t.hasObjects():
				return fmt.Errorf("%q must be a string or a number", t.names[place])
			case t.clock > 0 && place == t.clock-1 && value != "":
				value = strings.TrimSpace(value + " " + cellAt(cells, t.clock))
			}
			values[i] = value
		}
		return visit(values)
	})
}

// ahead returns the coming values of one role, or of every column for -1, without consuming them.
func (t *table) ahead(role int) iter.Seq[string] {
	return func(yield func(string) bool) {
		var cells []string
		var err error
		for in := t.in.lookAhead(); ; {
			cells, err = t.dialect.read(in, cells)
			if err != nil && !isQuestion(err) {
				return // The real reading reports the error in its turn.
			}
			for place, cell := range cells {
				if (role < 0 || place == t.places[role]) && !yield(cell) {
					return
				}
			}
		}
	}
}

// emitAll emits the values of one row, or none of them if one is invalid.
func emitAll[T Value](emit func(T) error, values []T) error {
	for _, value := range values[min(1, len(values)):] {
		if err := value.Validate(); err != nil {
			return err
		}
	}
	for _, value := range values {
		if err := emit(value); err != nil {
			return err
		}
	}
	return nil
}
