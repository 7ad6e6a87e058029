package store

import (
	"context"
	"encoding/binary"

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

	inserts, updates vertexColumns
	bytes            int
}

type vertexColumns struct {
	ids             []int64
	keys            []string
	pinned, removed []bool
}

// Put replaces the row of an id, which is before as stored.
func (w *VertexWrites) Put(id rrw.ID, before, after Vertex) {
	if after == before {
		return
	}
	c := &w.updates
	if before.Key == "" {
		c = &w.inserts
	}
	c.ids, c.keys = append(c.ids, int64(id)), append(c.keys, after.Key)
	c.pinned, c.removed = append(c.pinned, after.Pinned), append(c.removed, after.Removed)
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
		return t.differ("vertex_keys", len(w.inserts.ids)+len(w.updates.ids))
	}
	var batch pgx.Batch
	for name, c := range map[string]vertexColumns{"insert_keys": w.inserts, "update_keys": w.updates} {
		if len(c.ids) > 0 {
			batch.Queue(t.store.queries[name], c.ids, c.keys, c.pinned, c.removed, t.UpdateID)
		}
	}
	return t.writeBatch(w.bytes, &batch)
}

// CountKeyless counts the vertices of a whole range that have edges but no key.
func (t *Tx) CountKeyless(ctx context.Context, scope Scope) (count int64, err error) {
	err = t.each(ctx, ownWrites, t.store.queries["count_keyless"], []any{scope.first, scope.last}, func(row [][]byte) {
		count = int64(binary.BigEndian.Uint64(row[0]))
	})
	return count, err
}
