package graph

import (
	"context"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// These estimate the bytes that one edit of a list makes a stage load. The figure for members is lower,
// since several of their edits usually fall in one part.
const (
	partBytes       = 4 << 10
	memberPartBytes = 1 << 10
)

func (rp *repair) adjustClusters(ctx context.Context, e effects) error {
	if err := editLists(ctx, rp, "storing visits", e.visits, partBytes, rp.tables.WriteVisits); err != nil {
		return err
	}
	writeMembers := func(ctx context.Context, s graphstore.Scope, edits []radix.Record[graphstore.MemberEdit]) error {
		return rp.tables.WriteMembers(ctx, s, edits, rp.logged)
	}
	return editLists(ctx, rp, "storing clusters", e.members, memberPartBytes, writeMembers)
}

func editLists[Edit any](ctx context.Context, rp *repair, stage string, edits *spill.Shuffle[Edit], editBytes int64,
	write func(context.Context, graphstore.Scope, []radix.Record[Edit]) error,
) error {
	defer edits.Close()
	ranges := rp.plan(edits.Len(), edits.Bytes(), editBytes, rp.walkBytes())
	return rp.ForEachRange(ctx, stage, ranges, func(ctx context.Context, r spill.Range) error {
		return edits.Drain(r, func(edits []radix.Record[Edit]) error {
			return write(ctx, scope(rp.rebuild, r, nil), edits)
		})
	})
}

// A pairCombiner adds up the edits of a pair before it sends them to both of its vertices. Walks run
// towards the same heavy edges, so most pairs recur soon. The slots are a hash table in which a pair stays
// until another pair needs its slot.
type pairCombiner struct {
	out   *spill.Writer[graphstore.MemberEdit]
	slots []radix.Record[graphstore.MemberEdit]
}

func newPairCombiner(out *spill.Writer[graphstore.MemberEdit], expected int) *pairCombiner {
	const maxSlots = 16 << 10 // so many fit in the processor's cache
	return &pairCombiner{out, make([]radix.Record[graphstore.MemberEdit], min(4*expected+1, maxSlots))}
}

func (c *pairCombiner) add(a, b rrw.ID, level int, walks int32) {
	a, b = min(a, b), max(a, b)
	slot := &c.slots[radix.Bucket((a^b)+a*uint64(level), len(c.slots))]
	if slot.Key != a || slot.Value.Member != b || slot.Value.Level != uint8(level) {
		c.send(slot)
		*slot = radix.Record[graphstore.MemberEdit]{Key: a, Value: graphstore.MemberEdit{Member: b, Level: uint8(level)}}
	}
	slot.Value.Walks += walks
}

func (c *pairCombiner) send(slot *radix.Record[graphstore.MemberEdit]) {
	if edit := slot.Value; edit.Walks != 0 {
		c.out.Add(slot.Key, edit)
		edit.Member = slot.Key
		c.out.Add(slot.Value.Member, edit)
	}
}

func (c *pairCombiner) release() {
	for i := range c.slots {
		c.send(&c.slots[i])
	}
	c.out.Release()
}
