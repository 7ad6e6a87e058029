package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Components calls yield, until it returns false, with each vertex and the smallest key in its
// component for a step.
func Components(ctx context.Context, tx *store.Tx, resources Resources, step int, yield func(vertex, component string) bool) error {
	if tx.Built == nil {
		return nil
	}
	u := &update{Resources: resources, tx: tx}
	roster, err := u.roster(ctx)
	if err != nil {
		return err
	}
	components := rrw.NewComponents(roster, step)
	if err := u.joinComponents(ctx, components); err != nil {
		return err
	}

	// A vertex that is alone names itself, so only the keys of the others are kept.
	names, shared := make([]string, len(roster.IDs)), make([]bool, len(roster.IDs))
	for number, id := range roster.IDs {
		if root, _ := components.Of(id); int(root) != number {
			shared[root] = true
		}
	}
	err = u.eachKey(ctx, func(id rrw.ID, key string) bool {
		if root, _ := components.Of(id); shared[root] && (names[root] == "" || key < names[root]) {
			names[root] = key
		}
		return true
	})
	if err != nil {
		return err
	}
	return u.eachKey(ctx, func(id rrw.ID, key string) bool {
		if root, _ := components.Of(id); shared[root] {
			return yield(key, names[root])
		}
		return yield(key, key)
	})
}

func (u *update) joinComponents(ctx context.Context, components *rrw.Components) error {
	return u.each(ctx, "reading walks", u.split(u.walkBytes()), func(ctx context.Context, r spill.Range) error {
		sheet, err := u.tx.LoadWalks(ctx, store.Between(r.Bounds()))
		if err != nil {
			return err
		}
		u.mu.Lock()
		defer u.mu.Unlock()
		paths := make([]rrw.Path, u.tx.Built.Walks)
		for _, start := range sheet.Vertices() {
			if err := sheet.Get(start, paths); err != nil {
				return err
			}
			for _, path := range paths {
				if !components.Add(path) {
					return fmt.Errorf("%w: a walk from vertex %d visits one that has no key", store.ErrDamaged, int64(start))
				}
			}
		}
		return nil
	})
}

// eachKey calls use with every vertex, until it returns false.
func (u *update) eachKey(ctx context.Context, use func(id rrw.ID, key string) bool) error {
	for _, r := range u.split(u.tx.Vertices * vertexBytes) {
		keys, err := u.tx.Keys(ctx, store.Between(r.Bounds()))
		if err != nil {
			return err
		}
		for _, id := range slices.Sorted(maps.Keys(keys)) {
			if !use(id, keys[id]) {
				return nil
			}
		}
	}
	return nil
}
