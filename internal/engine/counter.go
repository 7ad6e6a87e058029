package engine

import (
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A counter edits the baskets of one range, and sends on what that does to pairs and to items.
type counter struct {
	*update
	struck  lastRemovals
	pairs   rowWriter
	holders *spill.Writer[store.HolderEdit]

	counts                store.ImportCounts
	growth, expired, late int64
	oldItems, items       []rrw.ID
}

func (c *counter) countRange(ctx context.Context, scope store.Scope, events []radix.Record[basketEvent]) error {
	sheet, err := c.tx.LoadBaskets(ctx, scope)
	if err != nil {
		return err
	}
	for _, hash := range union(radix.Keys(events), sheet.Vertices()) {
		own, tags := radix.Take(&events, hash), sheet.Tags(hash)
		for _, event := range own {
			if event.Value.sequence > 0 && !slices.Contains(tags, event.Value.tag) {
				tags = append(tags, event.Value.tag)
			}
		}
		for _, tag := range tags { // all but certainly one
			id := store.BasketID{Hash: hash, Tag: tag}
			before, err := sheet.Get(id, c.oldItems)
			if err != nil {
				return err
			}
			after := c.edit(id, before, own)
			sheet.Put(id, after)
			c.send(hash, before, after)
			c.oldItems, c.items = before.Items, after.Items
		}
	}
	c.locked(func() {
		c.tx.Baskets += c.growth
		c.result.Expired += c.expired
		c.result.Late += c.late
		c.result.Imported.Add(c.counts)
	})
	return sheet.Write()
}

// edit returns a basket after its events, the removals of vertices and the passing of time.
func (c *counter) edit(id store.BasketID, before store.Basket, events []radix.Record[basketEvent]) store.Basket {
	after := store.Basket{At: before.At, Weight: before.Weight, Items: c.items[:0]}
	keep := func(item rrw.ID, sequence uint32) {
		if sequence >= c.struck[item] {
			after.Items = append(after.Items, item)
		}
	}
	if c.reloading() {
		after.Weight = 0
	} else {
		for _, item := range before.Items {
			keep(item, 0)
		}
	}
	rows, known := 0, 0 // of the import, and the items that came before them
	for i := range events {
		switch e := &events[i].Value; {
		case e.tag != id.Tag || e.sequence == 0:
		case e.weight == 0:
			after = store.Basket{Items: after.Items[:0]}
		default:
			if after.Weight == 0 {
				after.At, after.Weight = e.at, e.weight
			}
			if e.sequence == imported {
				if rows++; rows == 1 {
					after.Items = sortedSet(after.Items)
					known = len(after.Items)
				}
			}
			after.At = min(after.At, e.at)
			keep(e.item, e.sequence)
		}
	}
	if after.Items = sortedSet(after.Items); after.At == untimed {
		after.At = c.timeOfUntimed(before, events)
	}
	expired := after.Weight > 0 && !c.verifying && after.At < c.tx.Cutoff(c.tx.Settings.MaxAge).UnixMicro()
	if rows > 0 {
		c.countRows(rows, len(after.Items)-known, len(after.Items), expired)
	}
	if expired {
		c.expired++
		if before.Weight == 0 {
			c.late++
		}
		after = store.Basket{Items: after.Items[:0]}
	}
	// An item that came and went has a key now, and perhaps no basket.
	for i := range events {
		if e := &events[i].Value; e.weight > 0 && !holds(after.Items, e.item) {
			c.holders.Add(e.item, store.HolderEdit{Basket: id.Hash})
		}
	}
	return after
}

// timeOfUntimed is the time of a basket whose events have none. A reload makes no basket younger
// unless it was written, and so takes one that is not stored for one that has expired.
func (c *counter) timeOfUntimed(before store.Basket, events []radix.Record[basketEvent]) int64 {
	if c.reloading() && events[0].Value.sequence == imported {
		if before.Weight > 0 {
			return before.At
		} else if c.tx.Settings.MaxAge > 0 {
			return math.MinInt64
		}
	}
	return c.tx.Now().UnixMicro()
}

func (c *counter) countRows(rows, joined, items int, expired bool) {
	c.counts.Baskets++
	c.counts.Items += int64(joined)
	c.counts.Repeats += int64(rows - joined)
	if expired {
		c.counts.Expired++
	} else if items > c.tx.Settings.MaxBasket {
		c.counts.Sampled++
	}
}

// send takes back what a basket gave before and not after, and adds what it gives anew.
func (c *counter) send(hash rrw.ID, before, after store.Basket) {
	stored := before.Items
	if c.recount {
		before = store.Basket{}
	}
	c.growth += int64(min(after.Weight, 1) - min(before.Weight, 1))
	was, is := rrw.Counted(hash, before.Items, c.tx.Settings.MaxBasket), rrw.Counted(hash, after.Items, c.tx.Settings.MaxBasket)
	if before.Weight == after.Weight {
		c.sendPairs(was, is, -before.Weight)
		c.sendPairs(is, was, after.Weight)
	} else {
		c.sendPairs(was, nil, -before.Weight)
		c.sendPairs(is, nil, after.Weight)
	}
	for _, item := range before.Items {
		if !holds(after.Items, item) {
			c.holders.Add(item, store.HolderEdit{Basket: hash, Change: -1})
		}
	}
	for _, item := range after.Items {
		if !holds(before.Items, item) {
			c.holders.Add(item, store.HolderEdit{Basket: hash, Change: +1, Gained: !holds(stored, item)})
		}
	}
}

func (c *counter) sendPairs(items, other []rrw.ID, weight int32) {
	directed := c.tx.Settings.Directed
	rrw.NewPairs(items, other, func(a, b rrw.ID) {
		if c.pairs.add(a, b, float64(weight)); directed {
			c.pairs.add(b, a, float64(weight))
		}
	})
}

func holds(sorted []rrw.ID, item rrw.ID) bool {
	_, found := slices.BinarySearch(sorted, item)
	return found
}

func sortedSet(ids []rrw.ID) []rrw.ID {
	slices.Sort(ids)
	return slices.Compact(ids)
}
