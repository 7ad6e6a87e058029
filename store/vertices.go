package store

import (
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/rrw"
)

// Keys returns the keys of the vertices in a scope.
func (t *Tx) Keys(ctx context.Context, scope Scope) (map[rrw.ID]string, error) {
	keys := make(map[rrw.ID]string, len(scope.vertices))
	if scope.empty() {
		return keys, nil
	}
	name, args := scope.query("keys")
	return keys, t.each(ctx, ownWrites, t.store.queries[name], args, func(row [][]byte) {
		keys[binary.BigEndian.Uint64(row[0])] = string(row[1])
	})
}

// WriteKeys deletes the keys of some vertices, and then stores others.
func (t *Tx) WriteKeys(removed, added []rrw.ID, keys []string) error {
	var batch pgx.Batch
	if len(removed) > 0 {
		batch.Queue(t.store.queries["delete_keys"], signed(removed))
	}
	if len(added) > 0 {
		batch.Queue(t.store.queries["insert_keys"], signed(added), keys)
	}
	if batch.Len() == 0 {
		return nil
	}
	bytes := idBytes * len(removed)
	for _, key := range keys {
		bytes += rowOverhead + len(key)
	}
	return t.write(bytes, func(ctx context.Context) error { return t.tx.SendBatch(ctx, &batch).Close() })
}

// CountKeyless counts the vertices of a whole range that have edges but no key.
func (t *Tx) CountKeyless(ctx context.Context, scope Scope) (count int64, err error) {
	err = t.each(ctx, ownWrites, t.store.queries["count_keyless"], []any{scope.first, scope.last}, func(row [][]byte) {
		count = int64(binary.BigEndian.Uint64(row[0]))
	})
	return count, err
}
