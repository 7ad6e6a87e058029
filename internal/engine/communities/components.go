package communities

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A ComponentMember is a vertex and the smallest key in its component.
type ComponentMember struct{ Vertex, Component string }

// Components calls yield, until it returns false, with each vertex and its component for a step.
func Components(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources, step int, yield func(ComponentMember) bool) error {
	if state.Built == nil {
		return nil
	}
	g := newGrouping(tx, state, resources)
	index, err := g.indexVertices(ctx)
	if err != nil {
		return err
	}
	components := rrw.NewComponents(index, step)
	if err := g.joinComponents(ctx, components); err != nil {
		return err
	}

	// A vertex that is alone names itself, so only the keys of the others are kept.
	names, shared := make([]string, len(index.IDs)), make([]bool, len(index.IDs))
	for number, id := range index.IDs {
		if root, _ := components.Of(id); int(root) != number {
			shared[root] = true
		}
	}
	err = g.eachKey(ctx, func(id rrw.ID, key string) bool {
		if root, _ := components.Of(id); shared[root] && (names[root] == "" || key < names[root]) {
			names[root] = key
		}
		return true
	})
	if err != nil {
		return err
	}
	return g.eachKey(ctx, func(id rrw.ID, key string) bool {
		if root, _ := components.Of(id); shared[root] {
			return yield(ComponentMember{key, names[root]})
		}
		return yield(ComponentMember{key, key})
	})
}

func (g *grouping) joinComponents(ctx context.Context, components *rrw.Components) error {
	var mu sync.Mutex
	return g.ForEachRange(ctx, "reading walks", g.Split(work.WalkBytes(g.size, g.settings.Walks)), func(ctx context.Context, r spill.Range) error {
		stored, err := g.tables.LoadWalks(ctx, graphstore.Between(r.Bounds()))
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		paths := make([]rrw.Path, g.settings.Walks)
		for _, start := range stored.Vertices() {
			if err := stored.Get(start, paths); err != nil {
				return err
			}
			for _, path := range paths {
				if !components.Add(path) {
					return fmt.Errorf("%w: a walk from vertex %d visits one that has no key", fault.ErrDamaged, int64(start))
				}
			}
		}
		return nil
	})
}

// eachKey calls use with every vertex, until it returns false.
func (g *grouping) eachKey(ctx context.Context, use func(id rrw.ID, key string) bool) error {
	for _, r := range g.Split(work.KeyBytes(g.size)) {
		keys, err := g.tables.Keys.Present(ctx, graphstore.Between(r.Bounds()))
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
