package engine

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A basketEvent adds an item to a basket. With weight 0 it removes the basket, and with sequence 0
// it only has the baskets with its hash looked at. Its key is that hash.
type basketEvent struct {
	item        rrw.ID
	at          int64
	tag, weight int32
	sequence    uint32
}

// untimed is the time of an event that has none, until it is given the schema's.
const untimed = math.MaxInt64

// A basketWriter adds events to a batch.
type basketWriter struct {
	*spill.Writer[basketEvent]
	state *store.State
	// The items of a basket mostly come together.
	lastKey string
	lastID  store.BasketID
}

func (u *update) newBasketWriter(b *batch) *basketWriter {
	return &basketWriter{Writer: b.baskets.Writer(), state: &u.tx.State}
}

func (w *basketWriter) write(key string, event basketEvent) {
	if key != w.lastKey {
		w.lastKey, w.lastID = key, store.NewBasketID(key)
	}
	event.tag = w.lastID.Tag
	w.Add(w.lastID.Hash, event)
}

func (w *basketWriter) add(key string, item rrw.ID, at, arrived time.Time, weight int32, sequence uint32) {
	event := basketEvent{item: item, at: untimed, weight: weight, sequence: sequence}
	if !at.IsZero() {
		event.at = at.UnixMicro()
		w.state.Observe(at, arrived)
	}
	w.write(key, event)
}

func (w *basketWriter) remove(key string, sequence uint32) {
	w.write(key, basketEvent{sequence: sequence})
}

func (w *basketWriter) touch(hash rrw.ID) { w.Add(hash, basketEvent{}) }

// basketBytes is about the memory that a loaded basket takes, with its pairs.
const basketBytes = 512

// countBaskets applies the batch to the baskets, and adds what their pairs gain and lose to its
// edges. Weights are whole numbers, so the order of the sums does not matter.
func (u *update) countBaskets(ctx context.Context, b *batch) error {
	defer b.baskets.Close()
	sum := func(a, b float64) float64 { return a + b }
	b.edges.combine, b.edges.apply, b.edges.fromScratch = sum, sum, u.recount
	struck, err := u.strikeRemovedVertices(ctx, b)
	if err != nil {
		return err
	}
	if err := u.touchExpired(ctx, b); err != nil {
		return err
	}

	bytes := b.baskets.Bytes() * 4
	if u.recount {
		bytes, u.tx.Baskets = bytes+u.tx.Baskets*basketBytes, 0
	}
	holders := spill.NewShuffle[store.HolderEdit](u.space)
	err = u.each(ctx, "counting baskets", u.split(bytes), func(ctx context.Context, r spill.Range) error {
		return b.baskets.Drain(r, func(events []radix.Record[basketEvent]) error {
			c := counter{update: u, struck: struck, pairs: rowWriter{b.edges.rows.writer()}, holders: holders.Writer()}
			defer c.pairs.release()
			defer c.holders.Release()
			return c.countRange(ctx, scope(u.recount, r, radix.Keys(events)), events)
		})
	})
	if err := errors.Join(err, b.seal(), holders.Seal()); err != nil {
		return err
	}
	return u.editHolders(ctx, holders)
}

// touchExpired has the baskets that are older than max_age looked at.
func (u *update) touchExpired(ctx context.Context, b *batch) error {
	if u.tx.Settings.MaxAge == 0 || u.recount {
		return nil
	}
	w := u.newBasketWriter(b)
	err := u.tx.EachBasketBefore(ctx, u.tx.Cutoff(u.tx.Settings.MaxAge), w.touch)
	w.Release()
	return errors.Join(err, b.seal())
}

// editHolders keeps the list of each item's baskets, and removes the vertices that only baskets
// kept in the graph.
func (u *update) editHolders(ctx context.Context, edits *spill.Shuffle[store.HolderEdit]) error {
	defer edits.Close()
	if err := u.tx.Flush(); err != nil { // of the new vertices
		return err
	}
	ranges := u.split(max(edits.Bytes(), min(edits.Len()*partBytes, u.tx.Baskets*basketBytes)))
	return u.each(ctx, "storing items", ranges, func(ctx context.Context, r spill.Range) error {
		return edits.Drain(r, func(edits []radix.Record[store.HolderEdit]) error {
			var activity store.ActivityLog
			for item, group := range radix.Groups(edits) {
				gains := 0
				for _, edit := range group {
					if edit.Value.Gained {
						gains++
					}
				}
				activity.Add(item, gains)
			}
			unheld, err := u.tx.WriteHolders(ctx, scope(u.recount, r, nil), edits)
			if err == nil && u.logged {
				err = u.tx.WriteActivity(activity)
			}
			if err != nil {
				return err
			}
			return u.removeUnpinned(ctx, unheld)
		})
	})
}
