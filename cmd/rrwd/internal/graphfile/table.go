package graphfile

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
)

// A dialect turns lines into rows of cells, and counts the lines it passes over.
type dialect interface {
	// read returns the next row, in the memory of cells, or else io.EOF.
	read(in *input, cells []string) ([]string, error)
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

// A table gives the rows of delimited text or JSON Lines by role, wherever the
// file keeps each role.
type table struct {
	in      *input
	dialect dialect
	roles   []role
	places  []int    // of each role's column, or -1
	names   []string // of the columns; nil without a header
	header  []string // which joined files repeat
	width   int      // cells past this many must be empty
}

func openTable(in *input, roles []role, opts Options) (*table, error) {
	t := &table{in: in, roles: roles}
	opts.Header = opts.Header || in.named
	switch {
	case in.Format == CSV || in.precut:
		return t, t.openDelimited(opts)
	case in.Format == JSONLines:
		return t, t.openJSONLines()
	default:
		return nil, fmt.Errorf("a %s file holds edges and nothing else", in.Format)
	}
}

func (t *table) openDelimited(opts Options) error {
	_, comment := leadingComments(t.in)
	s := bestSample(t.in, opts, func(s sample) int {
		switch at := s.namedHeader(t.roles); {
		case at < 0 || opts.NoHeader:
			return s.regularity()
		case s.delimiter == spaces: // it may be a title, such as "Order Item Report"
			return math.MaxInt/2 - s.rows[at].first
		default: // the earliest header beats all else
			return math.MaxInt - s.rows[at].first
		}
	})
	l, err := findLayout(t.in, s, t.roles, comment, opts)
	if err != nil {
		return err
	}
	if err := s.skipThrough(t.in, l.skip); err != nil {
		return err
	}
	s.straySpaces = s.delimiter == "\t" && !s.precut
	t.dialect, t.header, t.width = s.delimited, l.names, len(l.names)
	if l.names == nil {
		t.width = max(s.width, 2)
	}
	return t.place(l)
}

// place settles the columns and reports them.
func (t *table) place(l layout) (err error) {
	if t.places, err = placeRoles(t.roles, l, t.width); err != nil {
		return err
	}
	t.width = max(t.width, slices.Max(t.places)+1)
	t.names = l.names
	t.report(l.names)
	return nil
}

func (t *table) report(names []string) {
	t.in.Header, t.in.Columns, t.in.Unused = names != nil, nil, nil
	for i, place := range t.places {
		if place >= 0 && t.roles[i].flag != "" {
			t.in.Columns = append(t.in.Columns, Column{t.roles[i].flag, cellAt(names, place), place + 1})
		}
	}
	for place := range t.width {
		switch name := cellAt(names, place); {
		case slices.Contains(t.places, place):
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

// each visits every row, with one value for each role: "" where there is none.
func (t *table) each(visit func(values []string) error) error {
	values := make([]string, len(t.roles))
	return eachRow(t.in, t.dialect, func(cells []string) error {
		if t.header != nil && cells[0] == t.header[0] && slices.Equal(cells, t.header) {
			t.in.notData()
			return nil
		}
		if len(cells) > t.width && filled(cells[t.width:]) > 0 {
			return fmt.Errorf("the row %.40q has more than the table's %d columns; %s", cells[:t.width+1], t.width, shapeAdvice)
		}
		for i, place := range t.places {
			if place >= len(cells) && !t.roles[i].optional {
				return fmt.Errorf("the row %.40q has no column %d for the %s; %s", cells, place+1, t.roles[i].flag, shapeAdvice)
			}
			values[i] = cellAt(cells, place)
		}
		return visit(values)
	})
}

const shapeAdvice = "check its quotes, or see --delimiter, --skip and --wide"

// ahead returns the coming values of one role, without consuming them.
func (t *table) ahead(role int) iter.Seq[string] {
	return func(yield func(string) bool) {
		// An error ends the search; the real reading reports it in its turn.
		_ = eachRow(t.in.lookAhead(), t.dialect, func(cells []string) error {
			if !yield(cellAt(cells, t.places[role])) {
				return errStopped
			}
			return nil
		})
	}
}
