package graph

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A basketEvent adds an item to a basket. The record's key is the first 64 bits of the hash of the
// basket's id, and tag is the next 32. An event with weight 0 removes the basket. One with sequence 0
// changes nothing itself: it makes the update read the baskets with that hash, which may have expired or
// lost an item.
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
	// The hash of the last basket is kept, since the items of a basket mostly come together.
	lastKey string
	lastID  graphstore.BasketID
}

func newBasketWriter(b *batch) *basketWriter {
	return &basketWriter{Writer: b.baskets.Writer()}
}

func (w *basketWriter) write(key string, event basketEvent) {
	if key != w.lastKey {
		w.lastKey, w.lastID = key, graphstore.NewBasketID(key)
	}
	event.tag = w.lastID.Tag
	w.Add(w.lastID.Hash, event)
}

func (w *basketWriter) add(key string, item rrw.ID, at time.Time, weight int32, sequence uint32) {
	event := basketEvent{item: item, at: untimed, weight: weight, sequence: sequence}
	if !at.IsZero() {
		event.at = at.UnixMicro()
	}
	w.write(key, event)
}

func (w *basketWriter) remove(key string, sequence uint32) {
	w.write(key, basketEvent{sequence: sequence})
}

func (w *basketWriter) touch(hash rrw.ID) { w.Add(hash, basketEvent{}) }

// basketBytes is about the memory that a loaded basket takes, with its pairs.
const basketBytes = 512

// A basketCount applies a batch to the stored baskets.
type basketCount struct {
	env
	now time.Time
	// recount goes through every basket, and counts its pairs from nothing.
	recount bool
	// relist goes through every basket too, and lists the sales of items from nothing. A recount does both.
	relist    bool
	removedAt lastRemovals
	totals    tally
}

// countBaskets applies the batch to the baskets, and adds what their pairs gain and lose to its
// edges. Weights are whole numbers, so the order of the sums does not matter.
func countBaskets(ctx context.Context, e env, b *batch, now time.Time, recount, relist bool) (_ Totals, err error) {
	defer b.baskets.Close()
	sum := func(a, b float64) float64 { return a + b }
	b.edges.combine, b.edges.apply, b.edges.fromScratch = sum, sum, recount

	count := &basketCount{env: e, now: now, recount: recount, relist: relist}
	count.removedAt, err = touchBasketsOfRemoved(ctx, e, b)
	if err != nil {
		return Totals{}, err
	}
	if err := count.touchExpired(ctx, b); err != nil {
		return Totals{}, err
	}
	bytes := b.baskets.Bytes() * 4
	if relist {
		bytes += e.size.Baskets * basketBytes
	}
	items := spill.NewShuffle[graphstore.SaleEdit](e.Space)
	defer items.Close()
	err = e.ForEachRange(ctx, "counting baskets", e.Split(bytes), func(ctx context.Context, r spill.Range) error {
		return b.baskets.Drain(r, func(events []radix.Record[basketEvent]) error {
			c := counter{basketCount: count, pairs: rowWriter{b.edges.rows.writer()}, itemEdits: items.Writer()}
			defer c.pairs.release()
			defer c.itemEdits.Release()
			return c.countRange(ctx, scope(relist, r, radix.Keys(events)), events)
		})
	})
	if err := errors.Join(err, b.seal(), items.Seal()); err != nil {
		return Totals{}, err
	}
	err = count.editItems(ctx, items)
	return count.totals.Value, err
}

// touchExpired adds the baskets that are older than max_age to the batch.
func (c *basketCount) touchExpired(ctx context.Context, b *batch) error {
	if c.settings.MaxAge == 0 || c.relist {
		return nil
	}
	w := newBasketWriter(b)
	err := graphstore.EachBasketBefore(ctx, c.tx, c.settings.MaxAge.Before(c.now), w.touch)
	w.Release()
	return errors.Join(err, b.seal())
}

// editItems updates the list of each item's baskets, and removes the vertices that are now in no basket
// and were not added by name.
func (c *basketCount) editItems(ctx context.Context, edits *spill.Shuffle[graphstore.SaleEdit]) error {
	if err := c.tx.Flush(); err != nil { // the keys that were just added may have to go again
		return err
	}
	baskets := grown(c.size.Baskets, c.totals.Value.Growth.Baskets, c.recount)
	ranges := c.Split(max(edits.Bytes(), min(edits.Len()*partBytes, baskets*basketBytes)))
	return c.ForEachRange(ctx, "storing items", ranges, func(ctx context.Context, r spill.Range) error {
		return edits.Drain(r, func(edits []radix.Record[graphstore.SaleEdit]) error {
			activity := gainsOf(edits)
			if !c.relist {
				c.totals.add(Totals{ChangedItems: radix.Keys(edits)})
			}
			inNoBasket, err := c.tables.WriteSales(ctx, scope(c.relist, r, nil), edits)
			if err == nil && c.logged {
				err = c.tables.WriteActivity(activity)
			}
			if err != nil {
				return err
			}
			return removeUnpinned(ctx, c.env, inNoBasket, &c.totals)
		})
	})
}

// gainsOf counts the baskets that each item has joined.
func gainsOf(edits []radix.Record[graphstore.SaleEdit]) (activity graphstore.ActivityLog) {
	for item, group := range radix.Groups(edits) {
		gains := 0
		for _, edit := range group {
			if edit.Value.Gained {
				gains++
			}
		}
		activity.Add(item, gains)
	}
	return activity
}
