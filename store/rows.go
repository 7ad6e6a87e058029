package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/rrw"
)

// A Table is one of the tables that hold a list for each vertex, packed in parts.
type Table string

// The packed tables.
const (
	Edges    Table = "packed_edges"
	Incoming Table = "packed_incoming" // filled for a directed graph only
	Walks    Table = "packed_walks"
	Visits   Table = "packed_visits"
	Members  Table = "packed_members"

	Baskets Table = "packed_baskets" // by the basket's hash, in place of a vertex
	Holders Table = "packed_holders" // the baskets that hold each vertex

	Similar         Table = "packed_similar" // these three are filled under cosine similarity only
	SimilarIncoming Table = "packed_similar_incoming"
	Popularity      Table = "packed_popularity"
)

var packedTables = []Table{Edges, Incoming, Walks, Visits, Members, Baskets, Holders, Similar, SimilarIncoming, Popularity}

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

// A sheet is some rows of a packed table as they are stored, and the writes that will change them.
// Only rows that differ are written.
type sheet struct {
	tx     *Tx
	table  Table
	fresh  freshness
	loaded arena
	stored map[rrw.ID][]row // by part

	written                   arena
	inserts, updates, deletes columns
}

func (t *Tx) newSheet(table Table) *sheet {
	return &sheet{tx: t, table: table, fresh: unwritten, stored: make(map[rrw.ID][]row)}
}

// tableQuery returns a query that serves many tables, for one of them.
func (t *Tx) tableQuery(name string, table Table) string {
	return strings.Replace(t.store.queries[name], "{table}", string(table), 1)
}

func (s *sheet) fetch(ctx context.Context, name string, args ...any) (rows []row, err error) {
	err = s.tx.each(ctx, s.fresh, s.tx.tableQuery(name, s.table), args, func(values [][]byte) {
		vertex, part := binary.BigEndian.Uint64(values[0]), int32(binary.BigEndian.Uint32(values[1]))
		rows = append(rows, row{vertex, part, s.loaded.clone(values[2])})
	})
	return rows, err
}

// load reads every part of the vertices in a scope.
func (s *sheet) load(ctx context.Context, scope Scope) error {
	// Nothing is packed before the first build.
	knownEmpty := s.tx.Built == nil && !s.tx.audit || slices.Contains(s.tx.emptied, s.table)
	if scope.empty() || knownEmpty && s.fresh == unwritten {
		return nil
	}
	for _, vertex := range scope.vertices {
		delete(s.stored, vertex)
	}
	name, args := scope.query("rows")
	rows, err := s.fetch(ctx, name, args...)
	s.remember(rows)
	return err
}

// loadParts reads the wanted rows, which must not be loaded yet.
func (s *sheet) loadParts(ctx context.Context, wanted columns) error {
	if len(wanted.vertices) == 0 {
		return nil
	}
	rows, err := s.fetch(ctx, "rows_at", wanted.vertices, wanted.parts)
	s.remember(rows)
	return err
}

func (s *sheet) remember(rows []row) {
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
func (s *sheet) Vertices() []rrw.ID { return slices.Collect(maps.Keys(s.stored)) }

// Has reports whether a vertex has loaded rows.
func (s *sheet) Has(vertex rrw.ID) bool { return s.stored[vertex] != nil }

// findPart returns the data of one of a vertex's rows, or nil.
func findPart(rows []row, part int32) []byte {
	if i, found := slices.BinarySearchFunc(rows, row{part: part}, byPart); found {
		return rows[i].data
	}
	return nil
}

// DropTheRest deletes the loaded lists that have not been replaced.
func (s *sheet) DropTheRest() {
	for vertex := range s.stored {
		s.replace(vertex, nil)
	}
}

// replace makes rows, which are sorted by part, the whole list of a vertex. It copies their data,
// and forgets the stored list.
func (s *sheet) replace(vertex rrw.ID, rows []row) {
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

func (s *sheet) put(r row, old []byte) {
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
func (s *sheet) Write() error {
	t, table := s.tx, s.table
	inserts, updates, deletes := s.inserts, s.updates, s.deletes
	changed := len(inserts.parts) + len(updates.parts) + len(deletes.parts)
	if changed == 0 {
		return nil
	}
	if t.audit {
		return t.differ(table, changed)
	}

	var batch pgx.Batch
	if len(deletes.parts) > 0 {
		batch.Queue(s.tx.tableQuery("delete_rows", s.table), deletes.vertices, deletes.parts)
	}
	if len(inserts.parts) < copyThreshold {
		for i, data := range inserts.data {
			updates.add(row{rrw.ID(inserts.vertices[i]), inserts.parts[i], data})
		}
		inserts = columns{}
	}
	if len(updates.parts) > 0 {
		data, starts, sizes := updates.joined()
		batch.Queue(s.tx.tableQuery("put_rows", s.table), updates.vertices, updates.parts, data, starts, sizes)
	}
	return t.write(s.written.total+changed*rowOverhead, func(ctx context.Context) (err error) {
		if batch.Len() > 0 {
			err = t.tx.SendBatch(ctx, &batch).Close()
		}
		if err == nil && len(inserts.parts) > 0 {
			err = t.copyRows(ctx, table, inserts)
		}
		return err
	})
}
