package graph

import (
	"context"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// Export calls yield, until it returns false, with each edge once and with a weightless self-loop
// for each vertex that has no edge.
//
// Edges hold ids, so the keys of their targets must be in memory. If all keys do not fit, there
// are several passes over the edges, each for some of the targets.
func Export(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources, yield func(Edge) bool) error {
	e := newEnv(tx, state, resources)
	ranges := e.Split(max(work.EdgeBytes(e.size), work.KeyBytes(e.size)))
	for rest, firstPass := ranges, true; len(rest) > 0; firstPass = false {
		targets := make(map[rrw.ID]string)
		for bytes := int64(0); len(rest) > 0 && bytes < e.Memory/2; rest = rest[1:] {
			keys, err := e.tables.Keys.Present(ctx, graphstore.Between(rest[0].Bounds()))
			if err != nil {
				return err
			}
			for id, key := range keys {
				targets[id] = key
				bytes += work.KeyBytes(store.Size{Vertices: 1}) + int64(len(key))
			}
		}
		for i, r := range ranges {
			if more, err := exportRange(ctx, e, r, targets, firstPass, yield); !more {
				return err
			}
			if len(ranges) > 1 {
				e.Report("exporting", int64(i+1), int64(len(ranges)))
			}
		}
	}
	return nil
}

func exportRange(ctx context.Context, e env, r spill.Range, targets map[rrw.ID]string, withLoners bool,
	yield func(Edge) bool,
) (more bool, err error) {
	scope := graphstore.Between(r.Bounds())
	keys, err := e.tables.Keys.Present(ctx, scope)
	if err != nil {
		return false, err
	}
	outgoing, err := e.tables.LoadEdges(ctx, graphstore.Edges, scope)
	if err != nil {
		return false, err
	}
	incoming, err := e.tables.LoadEdges(ctx, graphstore.Incoming, scope)
	if err != nil {
		return false, err
	}
	for _, vertex := range slices.Sorted(maps.Keys(keys)) {
		n, err := outgoing.Get(vertex)
		if err != nil {
			return false, err
		}
		source := keys[vertex]
		if withLoners && len(n.Edges) == 0 && !incoming.Has(vertex) && !yield(Edge{Source: source, Target: source}) {
			return false, nil
		}
		for _, edge := range n.Edges {
			if !e.settings.Directed && edge.ID < vertex {
				continue
			}
			if target, ok := targets[edge.ID]; ok && !yield(Edge{Source: source, Target: target, Weight: edge.Weight}) {
				return false, nil
			}
		}
	}
	return true, nil
}
