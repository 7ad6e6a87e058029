package engine

import (
	"context"
	"iter"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/communities"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/engine/ranking"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/followstore"
)

// Verify compares the stored walks and clusters with a rebuild, and the graph with the table that it follows.
func (e *Engine) Verify(ctx context.Context) (v graph.Verification, err error) {
	err = e.DB.ReadWhole(ctx, func(tx *store.Tx, state store.State) error {
		fromTable, err := followstore.Compare(ctx, tx, state)
		if err != nil {
			return err
		}
		v, err = graph.Verify(ctx, tx, state, e.Resources)
		if err != nil {
			return err
		}
		fromRanking, err := ranking.Verify(ctx, tx, state, e.Resources)
		v.Differences = slices.Concat(fromTable, v.Differences, fromRanking)
		return err
	})
	return v, err
}

// Export yields the graph as an import takes it back.
func (e *Engine) Export(ctx context.Context) iter.Seq2[graph.Edge, error] {
	return seq.Pushed(func(yield func(graph.Edge) bool) error {
		return e.DB.Read(ctx, func(tx *store.Tx, state store.State) error { return graph.Export(ctx, tx, state, e.Resources, yield) })
	})
}

// Components yields each vertex with its component cluster for a step.
func (e *Engine) Components(ctx context.Context, step int) iter.Seq2[communities.ComponentMember, error] {
	return seq.Pushed(func(yield func(communities.ComponentMember) bool) error {
		return e.DB.ReadWhole(ctx, func(tx *store.Tx, state store.State) error {
			return communities.Components(ctx, tx, state, e.Resources, step, yield)
		})
	})
}

// PassOverCommunities runs a full pass on its own, as [communities.Pass] describes.
func (e *Engine) PassOverCommunities(ctx context.Context, force, afresh bool) error {
	return e.DB.Update(ctx, e.Wait, func(tx *store.Tx, state store.State) error {
		return communities.Pass(ctx, tx, state, e.Resources, force, afresh)
	})
}

// PassBesideUpdates runs the pass that an update has left to it. It takes the schema's lock only to store it.
func (e *Engine) PassBesideUpdates(ctx context.Context) error {
	draft, err := communities.DraftPass(ctx, e.DB, e.Resources)
	if draft == nil {
		return err
	}
	return e.DB.Update(ctx, store.Patiently, func(tx *store.Tx, state store.State) error {
		return draft.Apply(ctx, tx, state, e.Resources)
	})
}
