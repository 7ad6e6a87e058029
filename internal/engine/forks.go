package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// findForks applies edits to the edges that walks follow, and starts a walker at each fork.
func (u *update) findForks(ctx context.Context, edits *edgeEdits) (*frontier, error) {
	outgoing, incoming := u.tx.Settings.WalkedEdges()
	pass, f := u.newEdgePass("storing edges", edits, outgoing, incoming), u.newFrontier()
	f.ranges = pass.ranges
	pass.follow = func(_ context.Context, r spill.Range, _ store.Scope, sheet *store.EdgeSheet) (follower, error) {
		if !u.rebuild {
			return &forker{u, f.writer(), make(map[rrw.ID]*rrw.Repair)}, nil
		}
		sheet.Copy = store.NewEdgeCopy()
		u.locked(func() { f.copies[r] = sheet.Copy })
		return starter{u, f.writer(), sheet.Copy}, nil
	}
	return f, errors.Join(u.editEdges(ctx, pass), f.walkers.Seal())
}

// A starter takes the first step of every walk, for a rebuild.
type starter struct {
	*update
	legs legWriter
	copy *store.EdgeCopy
}

func (s starter) edited(out, _ edit) {
	for number := range uint16(s.tx.Settings.Walks) {
		next, _, _ := out.after.Step(rrw.Walk{Start: out.after.Vertex, Number: number}, 0)
		s.legs.step(out.after.Vertex, leg{number: number}, next)
	}
}

func (s starter) finish(context.Context) error {
	s.legs.release()
	return s.copy.Seal(s.space)
}

// A forker finds the steps that edits alter, for a repair.
type forker struct {
	*update
	legs    legWriter
	repairs map[rrw.ID]*rrw.Repair // of the vertices whose visits have to be read
}

func (f *forker) edited(out, in edit) {
	if len(out.changes)+len(in.changes) == 0 {
		return
	}
	vertex := out.after.Vertex
	repair := rrw.NewRepair(out.before, out.after, out.changes, in.before.Ring, in.changes)
	for number := range uint16(f.tx.Settings.Walks) {
		if next, forks := repair.ForkAtStart(number); forks {
			f.legs.fork(rrw.Walk{Start: vertex, Number: number}, vertex, vertex, next)
		}
	}
	if repair.AffectsVisits() {
		f.repairs[vertex] = repair
	}
}

func (f *forker) finish(ctx context.Context) error {
	defer f.legs.release()
	return f.tx.EachVisit(ctx, slices.Collect(maps.Keys(f.repairs)), func(vertex rrw.ID, visits []rrw.Visit) {
		repair := f.repairs[vertex]
		for _, visit := range visits {
			repair.Forks(visit, func(from rrw.ID, next rrw.Neighbour) { f.legs.fork(visit.Walk, from, vertex, next) })
		}
	})
}
