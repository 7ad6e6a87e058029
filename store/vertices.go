package store

import (
	"context"
	"encoding/binary"

	"github.com/rrwd/rrwd/rrw"
)

// Keys returns the keys of the vertices in a scope.
func (t *Tx) Keys(ctx context.Context, scope Scope) (map[rrw.ID]string, error) {
	keys := make(map[rrw.ID]string, len(scope.vertices))
	if scope.empty() {
		return keys, nil
	}
	name, args := scope.query("keys")
	return keys, t.each(ctx, t.store.queries[name], args, func(row [][]byte) {
		keys[binary.BigEndian.Uint64(row[0])] = string(row[1])
	})
}

// AddKeys stores new vertices.
func (t *Tx) AddKeys(ctx context.Context, ids []rrw.ID, keys []string) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := t.exec(ctx, "insert_keys", signed(ids), keys)
	return err
}

// RemoveKeys deletes vertices, but not their edges.
func (t *Tx) RemoveKeys(ctx context.Context, ids []rrw.ID) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := t.exec(ctx, "delete_keys", signed(ids))
	return err
}

// CountKeyless counts the vertices of a whole range that have edges but no key.
func (t *Tx) CountKeyless(ctx context.Context, scope Scope) (count int64, err error) {
	err = t.each(ctx, t.store.queries["count_keyless"], []any{scope.first, scope.last}, func(row [][]byte) {
		count = int64(binary.BigEndian.Uint64(row[0]))
	})
	return count, err
}
