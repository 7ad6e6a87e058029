package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/rrw"
)

// A Vertex is a row of the table of keys. The zero value stands for no row.
type Vertex struct {
	Key string
	// Pinned says that it was added by name, and so stays when its last basket goes.
	Pinned bool
	// Removed says that it is no vertex now. Its key is kept while the log of changes may name it.
	Removed bool
}

// Present reports whether the row is that of a vertex of the graph.
func (v Vertex) Present() bool { return v.Key != "" && !v.Removed }

// LoadVertices returns the rows of the table of keys in a scope.
func (t *Tx) LoadVertices(ctx context.Context, scope Scope) (map[rrw.ID]Vertex, error) {
	vertices := make(map[rrw.ID]Vertex, len(scope.vertices))
	if scope.empty() {
		return vertices, nil
	}
	name, args := scope.query("keys")
	return vertices, t.each(ctx, ownWrites, t.store.queries[name], args, func(row [][]byte) {
		vertices[binary.BigEndian.Uint64(row[0])] = Vertex{string(row[1]), row[2][0] != 0, row[3] != nil}
	})
}

// Keys returns the keys of the graph's vertices in a scope.
func (t *Tx) Keys(ctx context.Context, scope Scope) (map[rrw.ID]string, error) {
	vertices, err := t.LoadVertices(ctx, scope)
	keys := make(map[rrw.ID]string, len(vertices))
	for id, vertex := range vertices {
		if vertex.Present() {
			keys[id] = vertex.Key
		}
	}
	return keys, err
}

// VertexWrites gathers changes to the table of keys.
type VertexWrites struct {
	// Growth is the number of vertices that they add to the graph.
	Growth int64
	// Turnover is the vertices that they add or remove.
	Turnover []rrw.ID

	inserts, updates []vertexRow
	bytes            int
}

type vertexRow struct {
	id int64
	Vertex
}

// Put replaces the row of an id, which is before as stored.
func (w *VertexWrites) Put(id rrw.ID, before, after Vertex) {
	if after == before {
		return
	}
	if row := (vertexRow{int64(id), after}); before.Key == "" && after.Present() {
		w.inserts = append(w.inserts, row)
	} else {
		w.updates = append(w.updates, row)
	}
	w.bytes += rowOverhead + len(after.Key)
	if after.Present() {
		w.Growth++
	}
	if before.Present() {
		w.Growth--
	}
	if after.Present() != before.Present() {
		w.Turnover = append(w.Turnover, id)
	}
}

// WriteVertices queues the writes for the server.
func (t *Tx) WriteVertices(w *VertexWrites) error {
	if t.audit {
		return t.differ("vertex_keys", len(w.inserts)+len(w.updates))
	}
	if len(w.inserts) < copyThreshold {
		return t.putVertices(slices.Concat(w.inserts, w.updates), w.bytes)
	}
	err := t.write(w.bytes, func(ctx context.Context) error {
		return copyInto(ctx, t, "vertex_keys", "id key pinned added_in", slices.Values(w.inserts), func(v vertexRow) []any {
			return []any{v.id, v.Key, v.Pinned, t.UpdateID}
		})
	})
	return cmp.Or(err, t.putVertices(w.updates, 0))
}

func (t *Tx) putVertices(rows []vertexRow, bytes int) error {
	if len(rows) == 0 {
		return nil
	}
	ids, keys := make([]int64, len(rows)), make([]string, len(rows))
	pinned, removed := make([]bool, len(rows)), make([]bool, len(rows))
	for i, v := range rows {
		ids[i], keys[i], pinned[i], removed[i] = v.id, v.Key, v.Pinned, v.Removed
	}
	var batch pgx.Batch
	batch.Queue(t.store.queries["put_keys"], ids, keys, pinned, removed, t.UpdateID)
	return t.writeBatch(bytes, &batch)
}

// CountKeyless counts the vertices of a whole range that have edges but no key.
func (t *Tx) CountKeyless(ctx context.Context, scope Scope) (count int64, err error) {
	err = t.each(ctx, ownWrites, t.store.queries["count_keyless"], []any{scope.first, scope.last}, func(row [][]byte) {
		count = int64(binary.BigEndian.Uint64(row[0]))
	})
	return count, err
}
