package graphstore

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Keys is the table that gives each vertex's id its key, inside one transaction.
type Keys struct {
	tx          *store.Tx
	updateID    int64
	differences *Differences
}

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

// Load returns the rows of the table of keys in a scope.
func (k Keys) Load(ctx context.Context, scope Scope) (map[rrw.ID]Vertex, error) {
	vertices := make(map[rrw.ID]Vertex, len(scope.vertices))
	if scope.empty() {
		return vertices, nil
	}
	query, args := scope.Pick(queries.KeysOf, queries.KeysBetween)
	return vertices, k.tx.EachRaw(ctx, store.OwnWrites, query, args, func(row [][]byte) {
		vertices[binary.BigEndian.Uint64(row[0])] = Vertex{string(row[1]), row[2][0] != 0, row[3] != nil}
	})
}

// Present returns the keys of the graph's vertices in a scope.
func (k Keys) Present(ctx context.Context, scope Scope) (map[rrw.ID]string, error) {
	vertices, err := k.Load(ctx, scope)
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

// Put replaces the row of an id. before must be that row as it is stored.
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

// Write queues the writes for the server.
func (k Keys) Write(w *VertexWrites) error {
	if k.tx.ReadOnly {
		k.differences.add("vertex_keys", len(w.inserts)+len(w.updates))
		return nil
	}
	if len(w.inserts) < copyThreshold {
		return k.put(slices.Concat(w.inserts, w.updates), w.bytes)
	}
	err := k.tx.Write(w.bytes, func(ctx context.Context, r store.Runner) error {
		return store.Copy(ctx, r, "vertex_keys", "id key pinned added_in", seq.Of(w.inserts), func(v vertexRow) []any {
			return []any{v.id, v.Key, v.Pinned, k.updateID}
		})
	})
	if err != nil {
		return err
	}
	return k.put(w.updates, 0)
}

func (k Keys) put(rows []vertexRow, bytes int) error {
	if len(rows) == 0 {
		return nil
	}
	ids, keys := make([]int64, len(rows)), make([]string, len(rows))
	pinned, removed := make([]bool, len(rows)), make([]bool, len(rows))
	for i, v := range rows {
		ids[i], keys[i], pinned[i], removed[i] = v.id, v.Key, v.Pinned, v.Removed
	}
	return k.tx.WriteQuery(bytes, queries.PutKeys, ids, keys, pinned, removed, k.updateID)
}

// CountKeyless counts the vertices of a whole range that have edges but no key.
func (k Keys) CountKeyless(ctx context.Context, scope Scope) (count int64, err error) {
	err = k.tx.EachRaw(ctx, store.OwnWrites, queries.CountKeyless, []any{scope.first, scope.last}, func(row [][]byte) {
		count = int64(binary.BigEndian.Uint64(row[0]))
	})
	return count, err
}

// WithoutEdges returns those of the vertices that have no edge, after all writes so far.
func (k Keys) WithoutEdges(ctx context.Context, ids []rrw.ID) ([]rrw.ID, error) {
	return store.All(ctx, k.tx, func(row pgx.CollectableRow) (rrw.ID, error) {
		id, err := pgx.RowTo[int64](row)
		return rrw.ID(id), err
	}, queries.WithoutEdges, Signed(ids))
}
