package engine

import (
	"context"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
)

// partBytes is about what it takes to load the part of a list that an edit falls in.
const partBytes = 1 << 10

func (u *update) adjustClusters(ctx context.Context, e effects) error {
	if err := editLists(ctx, u, "storing visits", e.visits, u.tx.WriteVisits); err != nil {
		return err
	}
	return editLists(ctx, u, "storing clusters", e.ties, u.tx.WriteMembers)
}

func editLists[Edit any](ctx context.Context, u *update, stage string, edits *spill.Shuffle[Edit],
	write func(context.Context, store.Scope, []radix.Record[Edit]) error,
) error {
	defer edits.Close()
	ranges := u.plan(edits.Len(), edits.Bytes(), partBytes, u.walkBytes())
	return u.each(ctx, stage, ranges, func(ctx context.Context, r spill.Range) error {
		return edits.Read(r, func(edits []radix.Record[Edit]) error {
			return write(ctx, u.scope(r, nil), edits)
		})
	})
}
