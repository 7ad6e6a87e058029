package graph

import (
	"context"
	"errors"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A collision is a key that cannot be stored because another has its id.
type collision struct{ owner, newcomer string }

type collisions []collision

func (all collisions) newcomers() []string {
	keys := make([]string, len(all))
	for i, c := range all {
		keys[i] = c.newcomer
	}
	return keys
}

// resolve returns the row of an id after its events. The key that was stored, or else the first one
// added, owns the id.
func (all *collisions) resolve(v graphstore.Vertex, events []radix.Record[keyEvent]) graphstore.Vertex {
	eachEvent(events, func(key []byte, action keyAction) {
		if v.Key == "" && (action == addKey || action == pinKey) {
			v = graphstore.Vertex{Key: string(key), Removed: true}
		}
	})
	eachEvent(events, func(key []byte, action keyAction) {
		switch {
		case v.Key == "":
		case v.Key != string(key):
			*all = append(*all, collision{v.Key, string(key)})
		case action == removeKey:
			v.Pinned, v.Removed = false, true
		case action != mentionKey:
			v.Pinned, v.Removed = v.Pinned || action == pinKey, false
		}
	})
	return v
}

// storeVertices adds and removes the vertices of a log; with replace, all others are removed. If
// there are collisions, the caller must undo its writes.
func (in *intake) storeVertices(ctx context.Context, log *keyLog, replace bool) (collisions, error) {
	defer log.events.Close()
	log.added = keyCache{}
	log.writer.Release()
	if err := errors.Join(log.events.Seal(), in.tx.Flush()); err != nil {
		return nil, err
	}
	bytes := 4 * log.events.Bytes()
	if replace {
		bytes += work.KeyBytes(in.size)
	}
	var all work.Shared[collisions]
	err := in.ForEachRange(ctx, "storing vertices", in.Split(bytes), func(ctx context.Context, r spill.Range) error {
		return log.events.Drain(r, func(events []radix.Record[keyEvent]) error {
			stored, err := in.tables.Keys.Load(ctx, scope(replace, r, radix.Keys(events)))
			if err != nil {
				return err
			}
			var writes graphstore.VertexWrites
			var found collisions
			for id, group := range radix.Groups(events) {
				start := stored[id]
				if replace {
					start = graphstore.Vertex{}
				}
				writes.Put(id, stored[id], found.resolve(start, group))
				delete(stored, id)
			}
			for id, v := range stored {
				writes.Put(id, v, graphstore.Vertex{Key: v.Key, Removed: true})
			}
			all.Change(func(all *collisions) { *all = append(*all, found...) })
			return writeVertices(in.env, &writes, in.totals)
		})
	})
	return all.Value, err
}

// removeUnpinned removes those of the vertices that were not added by name.
func removeUnpinned(ctx context.Context, e env, ids []rrw.ID, totals *tally) error {
	stored, err := e.tables.Keys.Load(ctx, graphstore.Only(ids))
	if err != nil {
		return err
	}
	var writes graphstore.VertexWrites
	for id, v := range stored {
		writes.Put(id, v, graphstore.Vertex{Key: v.Key, Pinned: v.Pinned, Removed: !v.Pinned})
	}
	return writeVertices(e, &writes, totals)
}

// removeWithoutEdges removes those of the vertices that have no stored edge.
func removeWithoutEdges(ctx context.Context, e env, ids []rrw.ID, totals *tally) error {
	const together = 10_000
	for ids := range slices.Chunk(ids, together) {
		alone, err := e.tables.Keys.WithoutEdges(ctx, ids)
		if err != nil {
			return err
		}
		if err := removeUnpinned(ctx, e, alone, totals); err != nil {
			return err
		}
	}
	return nil
}

func writeVertices(e env, writes *graphstore.VertexWrites, totals *tally) error {
	done := Totals{Growth: store.Size{Vertices: writes.Growth}, ChangedEnds: 2 * int64(len(writes.Turnover))}
	if e.settings.Communities {
		done.Moved = writes.Turnover
	}
	totals.add(done)
	return e.tables.Keys.Write(writes)
}
