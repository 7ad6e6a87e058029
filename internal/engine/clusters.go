package engine

import (
	"context"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// These are about what it takes to load the part of a list that an edit falls in. Edits of ties
// come several to a part.
const (
	partBytes    = 4 << 10
	tiePartBytes = 1 << 10
)

func (u *update) adjustClusters(ctx context.Context, e effects) error {
	if err := editLists(ctx, u, "storing visits", e.visits, partBytes, u.tx.WriteVisits); err != nil {
		return err
	}
	writeTies := func(ctx context.Context, s store.Scope, edits []radix.Record[store.TieEdit]) error {
		return u.tx.WriteMembers(ctx, s, edits, u.logged)
	}
	return editLists(ctx, u, "storing clusters", e.ties, tiePartBytes, writeTies)
}

func editLists[Edit any](ctx context.Context, u *update, stage string, edits *spill.Shuffle[Edit], editBytes int64,
	write func(context.Context, store.Scope, []radix.Record[Edit]) error,
) error {
	defer edits.Close()
	ranges := u.plan(edits.Len(), edits.Bytes(), editBytes, u.walkBytes())
	return u.each(ctx, stage, ranges, func(ctx context.Context, r spill.Range) error {
		return edits.Drain(r, func(edits []radix.Record[Edit]) error {
			return write(ctx, scope(u.rebuild, r, nil), edits)
		})
	})
}

// A tieCombiner adds up the edits of a pair before it sends them to both of its vertices. Walks
// run towards the same heavy edges, so most pairs come again soon. A pair stays in its slot until
// another needs that.
type tieCombiner struct {
	out   *spill.Writer[store.TieEdit]
	slots []radix.Record[store.TieEdit]
}

func newTieCombiner(out *spill.Writer[store.TieEdit], expected int) *tieCombiner {
	const maxSlots = 16 << 10 // which stay in the processor's cache
	return &tieCombiner{out, make([]radix.Record[store.TieEdit], min(4*expected+1, maxSlots))}
}

func (c *tieCombiner) add(a, b rrw.ID, level int, walks int32) {
	a, b = min(a, b), max(a, b)
	slot := &c.slots[radix.Share((a^b)+a*uint64(level), len(c.slots))]
	if slot.Key != a || slot.Value.Member != b || slot.Value.Level != uint8(level) {
		c.send(slot)
		*slot = radix.Record[store.TieEdit]{Key: a, Value: store.TieEdit{Member: b, Level: uint8(level)}}
	}
	slot.Value.Walks += walks
}

func (c *tieCombiner) send(slot *radix.Record[store.TieEdit]) {
	if edit := slot.Value; edit.Walks != 0 {
		c.out.Add(slot.Key, edit)
		edit.Member = slot.Key
		c.out.Add(slot.Value.Member, edit)
	}
}

func (c *tieCombiner) release() {
	for i := range c.slots {
		c.send(&c.slots[i])
	}
	c.out.Release()
}
