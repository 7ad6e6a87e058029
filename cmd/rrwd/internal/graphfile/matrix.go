package graphfile

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/rrwd/rrwd"
)

// A square says which of its names a table of numbers has, if it has a row for each column.
type square struct {
	size             int
	header, rowNames bool
	keys             []string
}

// square takes the first rows for those of an adjacency matrix, and reports whether they fit one.
func (s sample) square(opts Options) (m square, fits bool) {
	if len(s.rows) == 0 || len(s.rows[0].cells) == 0 {
		return m, false
	}
	first, last := s.rows[0].cells, s.rows[len(s.rows)-1].cells
	isName := func(cell string) bool { return cell != "" && !isNumber(cell) && !isMissing(cell) }
	m.header = opts.Header || !opts.NoHeader && (slices.ContainsFunc(first[1:], isName) || len(last) > len(first) ||
		len(first) > 1 && slices.Equal(column(s.rows[1:], 0), first[1:min(len(first), len(s.rows))]) && !isNumber(first[0]) ||
		counts(first) && len(s.rows) == min(len(first)+1, sampleRows))
	rows := s.rows
	if m.header {
		rows = rows[1:]
	}
	m.rowNames = m.header && (len(last) > len(first) || first[0] == "") || slices.ContainsFunc(column(rows, 0), isName) ||
		m.header && len(rows) == len(last)-1
	if m.size = len(last); m.rowNames {
		m.size--
	}
	if m.header && m.size <= len(first) {
		m.keys = first[len(first)-m.size:]
	}
	return m, m.size > 1 && len(s.rows) == min(m.size+len(s.rows)-len(rows), sampleRows) && !slices.ContainsFunc(rows, func(row sampleRow) bool {
		return len(row.cells) != len(last) || slices.ContainsFunc(row.cells[len(last)-m.size:], isName)
	})
}

// isMatrix reports whether the rows have the names of the columns, as only an adjacency matrix does.
// It asks about other square tables, but three rows are three edges unless their diagonal is constant.
func (t *table) isMatrix(s sample) (bool, error) {
	m, fits := s.square(t.opts)
	if t.opts.Matrix || !fits || t.opts.Source+t.opts.Target+t.opts.Weight != "" || s.namedHeader(t.roles) >= 0 {
		return t.opts.Matrix, nil
	}
	if names := column(s.rows[1:], 0); m.rowNames && len(m.keys) >= len(names) && slices.Equal(names, m.keys[:len(names)]) {
		return true, nil
	}
	problem := errors.New("the table is a square of numbers; --matrix reads it as an adjacency matrix, and --source and --target as a list of edges")
	cell := func(i int) string { return s.rows[len(s.rows)-3+i].cells[len(s.rows[len(s.rows)-1].cells)-3+i] }
	if t.in.Direction != "" || m.size < 3 || m.size == 3 && (cell(0) != cell(1) || cell(1) != cell(2)) {
		return false, nil
	}
	if m.size == 3 && !m.header && !m.rowNames {
		return false, ask(problem, withMatrix, func(a *Answer) { a.Options.Source, a.Options.Target = "1", "2" })
	}
	return false, ask(problem, withMatrix)
}

// openMatrix reads the table twice, since only its last row shows whether it is symmetric.
func (t *table) openMatrix(s sample) (parser[rrwd.Edge], error) {
	m, _ := s.square(t.opts)
	header := -1
	if m.header {
		header = 0
	}
	if m.header && m.keys == nil {
		return nil, errors.New("the matrix has more columns than its header has names")
	}
	if err := t.openUnplaced(s, header); err != nil {
		return nil, err
	}
	t.header = nil // A row of numbers may equal a header of numbers.
	return func(emit func(rrwd.Edge) error) error {
		return spooled(t.in, func(_ string, rewind func()) error {
			direction, err := t.matrixDirection(&m)
			if err != nil {
				return err
			}
			rewind()
			t.in.Direction = direction
			return t.eachEntry(&m, func(row, column int, weight float64) error {
				switch {
				case row == column: // The diagonal names every vertex, even one without edges.
					t.in.Vertices++
					return emit(rrwd.Edge{Source: m.keys[row], Target: m.keys[row]})
				case weight == 0 || direction == Symmetric && column < row:
					return nil
				}
				return emit(rrwd.Edge{Source: m.keys[row], Target: m.keys[column], Weight: weight})
			})
		})
	}, nil
}

// matrixDirection compares the two triangles by sums of hashes. If one is empty, the file declares nothing.
func (t *table) matrixDirection(m *square) (Direction, error) {
	type entry struct {
		low, high int
		weight    float64
	}
	var upper, lower uint64
	seed := maphash.MakeSeed()
	err := t.eachEntry(m, func(row, column int, weight float64) error {
		if weight != 0 && row < column {
			upper += maphash.Comparable(seed, entry{row, column, weight})
		} else if weight != 0 && row > column {
			lower += maphash.Comparable(seed, entry{column, row, weight})
		}
		return nil
	})
	switch {
	case err == nil && distinct(m.keys) < len(m.keys):
		return "", errors.New("two rows of the matrix have the same name")
	case upper == lower:
		return Symmetric, err
	case upper == 0 || lower == 0:
		return "", err
	}
	return Directed, err
}

// eachEntry visits the cells of a matrix. None of its rows can be skipped.
func (t *table) eachEntry(m *square, visit func(row, column int, weight float64) error) error {
	weights, row := newWeights(t.in, t.opts, t.ahead(-1)), 0
	err := t.eachRow(func(cells []string) error {
		name := strconv.Itoa(row + 1)
		if m.rowNames {
			name, cells = cells[0], cells[1:]
		}
		switch {
		case len(cells) != m.size || row == m.size:
			return ask(fmt.Errorf("row %d has %d numbers, so this is no square matrix of %d", row+1, len(cells), m.size))
		case row == len(m.keys):
			m.keys = append(m.keys, strings.Clone(name))
		case m.rowNames && name != m.keys[row]:
			return ask(fmt.Errorf("row %d is called %.40q, but column %[1]d is called %.40[3]q", row+1, name, m.keys[row]))
		}
		for column, cell := range cells {
			if cell == "" || isMissing(cell) {
				cell = "0"
			}
			weight, err := weights.parse(cell)
			if err == nil {
				err = visit(row, column, weight)
			}
			if q, asks := errors.AsType[*Question](err); asks && !q.badRow {
				return err
			} else if err != nil {
				return ask(err)
			}
		}
		row++
		return nil
	})
	if err == nil && row < m.size && isEnd(t.in.err) {
		return fmt.Errorf("the matrix has %d rows and %d columns", row, m.size)
	}
	for len(m.keys) < m.size { // A trial has seen only the first rows.
		m.keys = append(m.keys, strconv.Itoa(len(m.keys)+1))
	}
	return err
}
