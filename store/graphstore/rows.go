package graphstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A row is one part of a vertex's list.
type row struct {
	vertex rrw.ID
	part   int32
	data   []byte
}

func byPart(a, b row) int { return cmp.Compare(a.part, b.part) }

// columns holds rows as the arrays that a query takes.
type columns struct {
	vertices []int64
	parts    []int32
	data     [][]byte
}

func (c *columns) add(r row) {
	c.vertices = append(c.vertices, int64(r.vertex))
	c.parts = append(c.parts, r.part)
	c.data = append(c.data, r.data)
}

func (c *columns) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for i, data := range c.data {
			if !yield(row{rrw.ID(c.vertices[i]), c.parts[i], data}, nil) {
				return
			}
		}
	}
}

// joined returns the data as one value, and the start and size of each row in it. Both sides take
// that several times faster than an array of values.
func (c *columns) joined() (data []byte, starts, sizes []int32) {
	starts, sizes = make([]int32, len(c.data)), make([]int32, len(c.data))
	next := int32(1)
	for i, row := range c.data {
		starts[i], sizes[i] = next, int32(len(row))
		next += sizes[i]
	}
	return bytes.Join(c.data, nil), starts, sizes
}

// An arena hands out memory for many small rows from a few large blocks.
type arena struct {
	block []byte
	total int
}

func (a *arena) clone(data []byte) []byte {
	const smallest, largest = 4 << 10, 256 << 10
	if len(data) > cap(a.block)-len(a.block) {
		a.block = make([]byte, 0, max(len(data), smallest, min(2*cap(a.block), largest)))
	}
	a.block, a.total = append(a.block, data...), a.total+len(data)
	return slices.Clip(a.block[len(a.block)-len(data):])
}

// A rowSet is some rows of a packed table as they are stored, and the writes that will change them.
// Only rows that differ are written.
type rowSet struct {
	tables *Tables
	table  Table
	fresh  store.Freshness
	loaded arena
	stored map[rrw.ID][]row // each sorted by part

	written                   arena
	inserts, updates, deletes columns
}

func (t *Tables) newRowSet(table Table) *rowSet {
	return &rowSet{tables: t, table: table, fresh: store.Unwritten, stored: make(map[rrw.ID][]row)}
}

// query fills in the set's table.
func (s *rowSet) query(query sql.Query) sql.Query { return query.On(string(s.table)) }

func (s *rowSet) fetch(ctx context.Context, query sql.Query, args ...any) (rows []row, err error) {
	err = s.tables.tx.EachRaw(ctx, s.fresh, s.query(query), args, func(values [][]byte) {
		vertex, part := binary.BigEndian.Uint64(values[0]), int32(binary.BigEndian.Uint32(values[1]))
		rows = append(rows, row{vertex, part, s.loaded.clone(values[2])})
	})
	return rows, err
}

// load reads every part of the vertices in a scope.
func (s *rowSet) load(ctx context.Context, scope Scope) error {
	// Nothing is packed before the first build.
	knownEmpty := s.tables.built == nil && !s.tables.tx.ReadOnly || slices.Contains(s.tables.emptied, s.table)
	if scope.empty() || knownEmpty && s.fresh == store.Unwritten {
		return nil
	}
	for _, vertex := range scope.vertices {
		delete(s.stored, vertex)
	}
	query, args := scope.Pick(queries.RowsOf, queries.RowsBetween)
	rows, err := s.fetch(ctx, query, args...)
	s.remember(rows)
	return err
}

// loadParts reads the wanted rows, which must not be loaded yet.
func (s *rowSet) loadParts(ctx context.Context, wanted columns) error {
	if len(wanted.vertices) == 0 {
		return nil
	}
	rows, err := s.fetch(ctx, queries.RowsAt, wanted.vertices, wanted.parts)
	s.remember(rows)
	return err
}

func (s *rowSet) remember(rows []row) {
	for len(rows) > 0 {
		vertex, end := rows[0].vertex, 1
		for end < len(rows) && rows[end].vertex == vertex {
			end++
		}
		parts := rows[:end:end]
		if known := s.stored[vertex]; known != nil {
			parts = append(known, parts...)
		}
		slices.SortFunc(parts, byPart)
		s.stored[vertex], rows = parts, rows[end:]
	}
}

// Vertices lists the vertices that have loaded rows.
func (s *rowSet) Vertices() []rrw.ID { return slices.Collect(maps.Keys(s.stored)) }

// Has reports whether a vertex has loaded rows.
func (s *rowSet) Has(vertex rrw.ID) bool { return s.stored[vertex] != nil }

// findPart returns the data of one of a vertex's rows, or nil.
func findPart(rows []row, part int32) []byte {
	if i, found := slices.BinarySearchFunc(rows, row{part: part}, byPart); found {
		return rows[i].data
	}
	return nil
}

// DropTheRest deletes the loaded lists that have not been replaced.
func (s *rowSet) DropTheRest() {
	for vertex := range s.stored {
		s.replace(vertex, nil)
	}
}

// replace makes rows, which are sorted by part, the whole list of a vertex. It copies their data,
// and forgets the stored list.
func (s *rowSet) replace(vertex rrw.ID, rows []row) {
	stored := s.stored[vertex]
	delete(s.stored, vertex)
	for _, old := range stored {
		if findPart(rows, old.part) == nil {
			s.deletes.add(old)
		}
	}
	for _, r := range rows {
		s.put(r, findPart(stored, r.part))
	}
}

func (s *rowSet) put(r row, old []byte) {
	if bytes.Equal(r.data, old) {
		return
	}
	r.data = s.written.clone(r.data)
	if old == nil {
		s.inserts.add(r)
	} else {
		s.updates.add(r)
	}
}

// copyThreshold is the number of rows from which COPY repays its extra round trips.
const copyThreshold = 200

// rowOverhead is about the memory that a row takes besides its data.
const rowOverhead = 48

// Write queues the changes for the server.
func (s *rowSet) Write() error {
	tx, table := s.tables.tx, s.table
	inserts, updates, deletes := s.inserts, s.updates, s.deletes
	changed := len(inserts.parts) + len(updates.parts) + len(deletes.parts)
	if changed == 0 {
		return nil
	}
	if tx.ReadOnly {
		s.tables.Differences.add(table, changed)
		return nil
	}

	var batch pgx.Batch
	if len(deletes.parts) > 0 {
		batch.Queue(tx.SQL(s.query(queries.DeleteRows)), deletes.vertices, deletes.parts)
	}
	if len(inserts.parts) < copyThreshold {
		for i, data := range inserts.data {
			updates.add(row{rrw.ID(inserts.vertices[i]), inserts.parts[i], data})
		}
		inserts = columns{}
	}
	if len(updates.parts) > 0 {
		data, starts, sizes := updates.joined()
		batch.Queue(tx.SQL(s.query(queries.PutRows)), updates.vertices, updates.parts, data, starts, sizes)
	}
	return tx.Write(s.written.total+changed*rowOverhead, func(ctx context.Context, r store.Runner) error {
		if err := store.Send(ctx, r, &batch); err != nil || len(inserts.parts) == 0 {
			return err
		}
		return store.Copy(ctx, r, string(table), "vertex part data", inserts.rows(), func(r row) []any { return []any{int64(r.vertex), r.part, r.data} })
	})
}
