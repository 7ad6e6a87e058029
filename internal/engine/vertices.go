package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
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

// settle returns the row of an id after its events. The key that was stored, or else the first one
// added, owns the id.
func (all *collisions) settle(v store.Vertex, events []radix.Record[keyEvent]) store.Vertex {
	eachEvent(events, func(key []byte, action keyAction) {
		if v.Key == "" && (action == addKey || action == pinKey) {
			v = store.Vertex{Key: string(key), Removed: true}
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
func (u *update) storeVertices(ctx context.Context, log *keyLog, replace bool) (collisions, error) {
	defer log.events.Close()
	log.added = keyCache{}
	log.writer.Release()
	if err := errors.Join(log.events.Seal(), u.tx.Flush()); err != nil {
		return nil, err
	}
	bytes := 4 * log.events.Bytes()
	if replace {
		bytes += u.tx.Vertices * vertexBytes
	}
	// With nothing to read first, the next stage can begin while these keys are being written.
	keyless := u.keyless
	u.keyless = keyless && log.events.Len() == 0
	var all collisions
	err := u.each(ctx, "storing vertices", u.split(bytes), func(ctx context.Context, r spill.Range) error {
		return log.events.Drain(r, func(events []radix.Record[keyEvent]) error {
			var known store.Scope
			if !keyless {
				known = scope(replace, r, radix.Keys(events))
			}
			stored, err := u.tx.LoadVertices(ctx, known)
			if err != nil {
				return err
			}
			var writes store.VertexWrites
			var found collisions
			for id, group := range radix.Groups(events) {
				start := stored[id]
				if replace {
					start = store.Vertex{}
				}
				writes.Put(id, stored[id], found.settle(start, group))
				delete(stored, id)
			}
			for id, v := range stored {
				writes.Put(id, v, store.Vertex{Key: v.Key, Removed: true})
			}
			u.locked(func() { all = append(all, found...) })
			return u.writeVertices(&writes)
		})
	})
	return all, err
}

// vertexBytes is about the memory that a loaded key takes.
const vertexBytes = 128

// removeUnpinned removes those of the vertices that were not added by name.
func (u *update) removeUnpinned(ctx context.Context, ids []rrw.ID) error {
	stored, err := u.tx.LoadVertices(ctx, store.Only(ids))
	if err != nil {
		return err
	}
	var writes store.VertexWrites
	for id, v := range stored {
		writes.Put(id, v, store.Vertex{Key: v.Key, Pinned: v.Pinned, Removed: !v.Pinned})
	}
	return u.writeVertices(&writes)
}

// removeWithoutEdges removes those of the vertices that have no stored edge.
func (u *update) removeWithoutEdges(ctx context.Context, ids []rrw.ID) error {
	const together = 10_000
	for ids := range slices.Chunk(ids, together) {
		alone, err := u.tx.WithoutEdges(ctx, ids)
		if err == nil {
			err = u.removeUnpinned(ctx, alone)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *update) writeVertices(writes *store.VertexWrites) error {
	u.locked(func() { u.tx.Vertices += writes.Growth })
	u.noteVertices(writes.Turnover)
	return u.tx.WriteVertices(writes)
}
