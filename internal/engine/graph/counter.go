package graph

import (
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A counter edits the baskets of one range, and sends on what that does to pairs and to items.
type counter struct {
	*basketCount
	pairs     rowWriter
	itemEdits *spill.Writer[graphstore.SaleEdit]

	done            Totals
	oldItems, items []rrw.ID // buffers
}

func (c *counter) countRange(ctx context.Context, scope graphstore.Scope, events []radix.Record[basketEvent]) error {
	stored, err := c.tables.LoadBaskets(ctx, scope)
	if err != nil {
		return err
	}
	for _, hash := range union(radix.Keys(events), stored.Vertices()) {
		own, tags := radix.CutPrefix(&events, hash), stored.Tags(hash)
		for _, event := range own {
			if event.Value.sequence > 0 && !slices.Contains(tags, event.Value.tag) {
				tags = append(tags, event.Value.tag)
			}
		}
		for _, tag := range tags { // there are several only if two ids share 64 bits of their hashes
			id := graphstore.BasketID{Hash: hash, Tag: tag}
			before, err := stored.Get(id, c.oldItems)
			if err != nil {
				return err
			}
			after := c.edit(id, before, own)
			stored.Put(id, after)
			c.sendPairsOf(hash, before, after)
			c.sendSales(hash, before, after)
			c.oldItems, c.items = before.Items, after.Items
		}
	}
	c.totals.add(c.done)
	return stored.Write()
}

// edit returns a basket after its events, the removals of vertices and the passing of time.
func (c *counter) edit(id graphstore.BasketID, before codec.Basket, events []radix.Record[basketEvent]) codec.Basket {
	after := codec.Basket{At: before.At, Weight: before.Weight, Items: c.items[:0]}
	keep := func(item rrw.ID, sequence uint32) {
		if sequence >= c.removedAt[item] {
			after.Items = append(after.Items, item)
		}
	}
	if c.reload {
		after.Weight = 0
	} else {
		for _, item := range before.Items {
			keep(item, 0)
		}
	}
	importedRows, earlierItems := 0, 0 // earlierItems is the size of the basket before the first imported row
	var createdBy uint32
	for i := range events {
		switch e := &events[i].Value; {
		case e.tag != id.Tag || e.sequence == 0:
		case e.weight == 0:
			after = codec.Basket{Items: after.Items[:0]}
		default:
			if after.Weight == 0 {
				after.At, createdBy = e.at, e.sequence
			}
			if e.sequence == createdBy { // the rows of an import share their sequence
				after.Weight = max(after.Weight, e.weight)
			}
			if e.sequence == imported {
				importedRows++
				if importedRows == 1 {
					after.Items = sortedSet(after.Items)
					earlierItems = len(after.Items)
				}
			}
			after.At = min(after.At, e.at)
			keep(e.item, e.sequence)
		}
	}
	after.Items = sortedSet(after.Items)
	if after.At == untimed {
		after.At = c.defaultTime(before, events)
	}
	// Verifying, which is read-only, must not count a basket that has expired since the last update as a
	// difference.
	expired := after.Weight > 0 && !c.tx.ReadOnly && after.At < c.settings.MaxAge.Before(c.now).UnixMicro()
	if importedRows > 0 {
		c.countRows(importedRows, len(after.Items)-earlierItems, len(after.Items), expired)
	}
	if expired {
		c.done.Expired++
		if before.Weight == 0 {
			c.done.Late++
		}
		after = codec.Basket{Items: after.Items[:0]}
	}
	// An item that was added and taken out in this batch has been stored as a vertex. An edit without a change
	// makes editItems remove that vertex if it is in no basket.
	for i := range events {
		if e := &events[i].Value; e.weight > 0 && !containsID(after.Items, e.item) {
			c.itemEdits.Add(e.item, graphstore.SaleEdit{Sale: rank.Sale{Basket: id.Hash}})
		}
	}
	return after
}

// defaultTime returns the time of a basket whose events have none, which is usually the present. In a
// reload, a basket that was not written since the last update keeps its stored time. If such a basket is
// not stored it has expired before, and gets a time that makes it expire again.
func (c *counter) defaultTime(before codec.Basket, events []radix.Record[basketEvent]) int64 {
	if c.reload && events[0].Value.sequence == imported {
		if before.Weight > 0 {
			return before.At
		} else if c.settings.MaxAge > 0 {
			return math.MinInt64
		}
	}
	return c.now.UnixMicro()
}

func (c *counter) countRows(importedRows, joined, items int, expired bool) {
	c.done.Imported.Baskets++
	c.done.Imported.Items += int64(joined)
	c.done.Imported.Repeats += int64(importedRows - joined)
	if expired {
		c.done.Imported.Expired++
	} else if items > c.settings.MaxBasket {
		c.done.Imported.Sampled++
	}
}

// sendPairsOf emits the weights that the pairs of a basket lose and gain.
func (c *counter) sendPairsOf(hash rrw.ID, before, after codec.Basket) {
	if c.recount {
		before = codec.Basket{}
	}
	c.done.Growth.Baskets += int64(min(after.Weight, 1) - min(before.Weight, 1))
	was, is := rrw.SampleItems(hash, before.Items, c.settings.MaxBasket), rrw.SampleItems(hash, after.Items, c.settings.MaxBasket)
	if before.Weight == after.Weight {
		c.sendPairs(was, is, -before.Weight)
		c.sendPairs(is, was, after.Weight)
	} else {
		c.sendPairs(was, nil, -before.Weight)
		c.sendPairs(is, nil, after.Weight)
	}
}

// sendSales emits an edit for every item of a basket that has changed, even one that stays, since
// the ranking of each depends on the whole basket.
func (c *counter) sendSales(hash rrw.ID, before, after codec.Basket) {
	if !c.relist && before.At == after.At && before.Weight == after.Weight && slices.Equal(before.Items, after.Items) {
		return
	}
	c.done.ChangedBaskets++
	was, is := saleOf(hash, before), saleOf(hash, after)
	for _, item := range before.Items {
		edit := graphstore.SaleEdit{Sale: was, Change: -1}
		if c.relist { // there is nothing to take it from
			edit.Change = 0
		}
		if !c.relist || !containsID(after.Items, item) {
			c.itemEdits.Add(item, edit)
		}
	}
	for _, item := range after.Items {
		c.itemEdits.Add(item, graphstore.SaleEdit{Sale: is, Change: +1, Gained: !containsID(before.Items, item)})
	}
}

func saleOf(hash rrw.ID, basket codec.Basket) rank.Sale {
	if len(basket.Items) == 1 {
		return rank.Sale{Basket: hash, At: rank.Alone}
	}
	return rank.Sale{Basket: hash, At: basket.At}
}

func (c *counter) sendPairs(items, other []rrw.ID, weight int32) {
	directed := c.settings.Directed
	rrw.NewPairs(items, other, func(a, b rrw.ID) {
		c.pairs.add(a, b, float64(weight))
		if directed {
			c.pairs.add(b, a, float64(weight))
		}
	})
}

func containsID(sorted []rrw.ID, item rrw.ID) bool {
	_, found := slices.BinarySearch(sorted, item)
	return found
}

func sortedSet(ids []rrw.ID) []rrw.ID {
	slices.Sort(ids)
	return slices.Compact(ids)
}
