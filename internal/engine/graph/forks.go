package graph

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// findForks applies edits to the edges that walks follow, and starts a walker at each fork.
func (rp *repair) findForks(ctx context.Context, edits *edgeEdits) (*frontier, error) {
	outgoing, incoming := graphstore.WalkedEdges(rp.settings)
	pass, f := rp.newEdgePass("storing edges", edits, outgoing, incoming), rp.newFrontier()
	f.ranges = pass.ranges
	pass.newSink = func(_ context.Context, r spill.Range, _ graphstore.Scope, stored *graphstore.EdgeRows) (editSink, error) {
		if !rp.rebuild {
			return &forker{rp, f.writer(), make(map[rrw.ID]*rrw.Repair)}, nil
		}
		stored.Copy = graphstore.NewEdgeCopy()
		f.copies.Change(func(copies *edgeCopies) { (*copies)[r] = stored.Copy })
		return starter{rp, f.writer(), stored.Copy}, nil
	}
	return f, errors.Join(rp.editEdges(ctx, pass), f.walkers.Seal())
}

// A starter takes the first step of every walk, for a rebuild.
type starter struct {
	*repair
	suffixes suffixWriter
	copy     *graphstore.EdgeCopy
}

func (s starter) edited(out, _ edit) {
	for number := range uint16(s.settings.Walks) {
		next, _, _ := out.after.Step(rrw.Walk{Start: out.after.Vertex, Number: number}, 0)
		s.suffixes.step(out.after.Vertex, suffix{number: number}, next)
	}
}

func (s starter) finish(context.Context) error {
	s.suffixes.release()
	return s.copy.Seal(s.Space)
}

// A forker finds the steps that edits alter, for a repair.
type forker struct {
	*repair
	suffixes suffixWriter
	repairs  map[rrw.ID]*rrw.Repair // of the vertices whose visits have to be read
}

func (f *forker) edited(out, in edit) {
	if len(out.changes)+len(in.changes) == 0 {
		return
	}
	vertex := out.after.Vertex
	forks := rrw.NewRepair(out.before, out.after, out.changes, in.before.Ring, in.changes)
	for number := range uint16(f.settings.Walks) {
		if next, differs := forks.ForkAtStart(number); differs {
			f.suffixes.fork(rrw.Walk{Start: vertex, Number: number}, vertex, vertex, next)
		}
	}
	if forks.AffectsVisits() {
		f.repairs[vertex] = forks
	}
}

func (f *forker) finish(ctx context.Context) error {
	defer f.suffixes.release()
	return f.tables.EachVisit(ctx, slices.Collect(maps.Keys(f.repairs)), func(vertex rrw.ID, visits []rrw.Visit) {
		forks := f.repairs[vertex]
		for _, visit := range visits {
			forks.Forks(visit, func(from rrw.ID, next rrw.Neighbour) { f.suffixes.fork(visit.Walk, from, vertex, next) })
		}
	})
}
