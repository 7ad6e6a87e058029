package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Export calls yield, until it returns false, with each edge once and with a weightless self-loop
// for each vertex that has no edge.
//
// Edges hold ids, so the keys of their targets must be in memory. If all keys do not fit, there
// are several passes over the edges, each for some of the targets.
func Export(ctx context.Context, tx *store.Tx, resources Resources, yield func(store.Edge) bool) error {
	u := &update{Resources: resources, tx: tx}
	ranges := u.split(max(u.edgeBytes(), tx.Vertices*vertexBytes))
	for rest, firstPass := ranges, true; len(rest) > 0; firstPass = false {
		targets := make(map[rrw.ID]string)
		for bytes := int64(0); len(rest) > 0 && bytes < u.Memory/2; rest = rest[1:] {
			keys, err := tx.Keys(ctx, store.Between(rest[0].Bounds()))
			if err != nil {
				return err
			}
			for id, key := range keys {
				targets[id] = key
				bytes += vertexBytes + int64(len(key))
			}
		}
		for i, r := range ranges {
			if more, err := u.exportRange(ctx, r, targets, firstPass, yield); !more {
				return err
			}
			if len(ranges) > 1 {
				u.report("exporting", int64(i+1), int64(len(ranges)))
			}
		}
	}
	return nil
}

func (u *update) exportRange(ctx context.Context, r spill.Range, targets map[rrw.ID]string, withLoners bool,
	yield func(store.Edge) bool,
) (more bool, err error) {
	scope := store.Between(r.Bounds())
	keys, err := u.tx.Keys(ctx, scope)
	if err != nil {
		return false, err
	}
	outgoing, err := u.tx.LoadEdges(ctx, store.Edges, scope)
	if err != nil {
		return false, err
	}
	incoming, err := u.tx.LoadEdges(ctx, store.Incoming, scope)
	if err != nil {
		return false, err
	}
	for _, vertex := range slices.Sorted(maps.Keys(keys)) {
		n, err := outgoing.Get(vertex)
		if err != nil {
			return false, err
		}
		source := keys[vertex]
		if withLoners && len(n.Edges) == 0 && !incoming.Has(vertex) && !yield(store.Edge{Source: source, Target: source}) {
			return false, nil
		}
		for _, edge := range n.Edges {
			if !u.tx.Settings.Directed && edge.ID < vertex {
				continue
			}
			if target, ok := targets[edge.ID]; ok && !yield(store.Edge{Source: source, Target: target, Weight: edge.Weight}) {
				return false, nil
			}
		}
	}
	return true, nil
}
