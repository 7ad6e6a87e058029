// Package ranking is the stage of an update that keeps the companions of items, and the recent
// bestsellers, in line with the stored baskets. It computes each row afresh from those, so the rows
// do not depend on history.
package ranking

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
	"github.com/rrwd/rrwd/store/rankstore"
)

// Update ranks some items anew, or with all every item, given the state after the graph's update.
func Update(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources, items []rrw.ID, all bool) error {
	if state.Input != store.BasketInput {
		return rankstore.Clear(ctx, tx)
	}
	if err := tx.Flush(); err != nil { // the baskets are read back
		return err
	}
	r := newRanker(tx, state, resources)
	if _, err := r.rankItems(ctx, items, all); err != nil {
		return err
	}
	bestsellers, err := r.bestsellers(ctx)
	if err != nil {
		return err
	}
	if all {
		if err := rankstore.Analyze(ctx, tx); err != nil {
			return err
		}
	}
	return rankstore.PutBestsellers(tx, state.Baskets, bestsellers)
}

// Verify says how the stored ranking differs from that of the stored baskets.
func Verify(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources) (differences []string, _ error) {
	if state.Baskets == 0 || state.NeedsRanking {
		return nil, nil
	}
	r := newRanker(tx, state, resources)
	differing, err := r.rankItems(ctx, nil, true)
	if err != nil {
		return nil, err
	}
	if differing > 0 {
		differences = append(differences, fmt.Sprintf("companions: rows that differ from a rebuild: %d", differing))
	}
	bestsellers, err := r.bestsellers(ctx)
	if err != nil {
		return nil, err
	}
	same, err := rankstore.HasBestsellers(ctx, tx, state.Baskets, bestsellers)
	if !same {
		differences = append(differences, "the bestsellers differ from a rebuild")
	}
	return differences, err
}

type ranker struct {
	*work.Pool
	tx        *store.Tx
	tables    *graphstore.Tables
	size      store.Size
	maxBasket int
	cache     work.Shared[basketCache]
}

func newRanker(tx *store.Tx, state store.State, resources work.Resources) *ranker {
	r := &ranker{Pool: work.NewPool(resources), tx: tx, tables: graphstore.Open(tx, state), size: state.Size, maxBasket: state.Settings.MaxBasket}
	r.cache.Value = basketCache{baskets: make(map[rrw.ID]rank.Basket), room: resources.Memory / 4}
	return r
}

// rankItems stores the rows of some items, or of all, and returns how many differed.
func (r *ranker) rankItems(ctx context.Context, items []rrw.ID, all bool) (int, error) {
	const itemBytes, basketBytes = 2 << 10, 256 // about, with the lists of sales
	count := int64(len(items))
	if all {
		count = r.size.Vertices
	}
	slices.SortFunc(items, func(a, b rrw.ID) int { return cmp.Compare(int64(a), int64(b)) })
	var differing work.Shared[int]
	ranges := r.Split(count * (itemBytes + r.size.Baskets*basketBytes/max(r.size.Vertices, 1)))
	err := r.ForEachRange(ctx, "ranking items", ranges, func(ctx context.Context, part spill.Range) error {
		scope := graphstore.Between(part.Bounds())
		if !all {
			scope = graphstore.Only(within(items, part))
		}
		rows, err := r.rankScope(ctx, scope)
		if err != nil {
			return err
		}
		n, err := rankstore.Replace(ctx, r.tx, scope, rows)
		differing.Change(func(all *int) { *all += n })
		return err
	})
	return differing.Value, err
}

// within returns those of the ids, which are sorted as PostgreSQL sorts them, that lie in a range.
func within(ids []rrw.ID, r spill.Range) []rrw.ID {
	first, last := r.Bounds()
	ids = ids[sort.Search(len(ids), func(i int) bool { return int64(ids[i]) >= first }):]
	return ids[:sort.Search(len(ids), func(i int) bool { return int64(ids[i]) > last })]
}

// An itemSales is how many baskets hold an item, and those that its companions come from.
type itemSales struct {
	item   rrw.ID
	count  int
	newest []rank.Sale
}

// rankScope returns the rows of the items of a scope that are in a basket.
func (r *ranker) rankScope(ctx context.Context, scope graphstore.Scope) (rows []rankstore.Item, _ error) {
	var waiting []itemSales
	err := r.tables.EachItemSales(ctx, scope, func(item rrw.ID, sales []rank.Sale) {
		waiting = append(waiting, itemSales{item, len(sales), slices.Clone(rank.Newest(sales))})
	})
	if err != nil {
		return nil, err
	}
	var counter rank.Counter
	var window []rank.Basket
	// The items of a group share one read, whose baskets fit in memory even if they are the largest.
	groupSales := max(int(r.Memory/32)/(8*r.maxBasket), rank.Window)
	for len(waiting) > 0 {
		var hashes []rrw.ID
		group := 0
		for ; group < len(waiting) && len(hashes) < groupSales; group++ {
			for _, sale := range waiting[group].newest {
				hashes = append(hashes, sale.Basket)
			}
		}
		baskets, err := r.baskets(ctx, hashes)
		if err != nil {
			return nil, err
		}
		for _, own := range waiting[:group] {
			window = window[:0]
			for _, sale := range own.newest {
				window = append(window, baskets[sale.Basket])
			}
			companions, evidence := counter.Companions(own.item, window)
			rows = append(rows, rankstore.NewItem(own.item, own.count, evidence, companions))
		}
		waiting = waiting[group:]
	}
	return rows, nil
}

func (r *ranker) bestsellers(ctx context.Context) (rank.List, error) {
	var newest []rank.Basket
	err := rankstore.EachNewestBasket(ctx, r.tx, rank.ShopWindow, func(hash rrw.ID, basket codec.Basket) {
		newest = append(newest, r.counted(hash, basket))
	})
	return new(rank.Counter).Bestsellers(newest), err
}

// counted leaves a basket those items whose pairs count.
func (r *ranker) counted(hash rrw.ID, basket codec.Basket) rank.Basket {
	if len(basket.Items) > r.maxBasket {
		basket.Items = slices.Clone(rrw.SampleItems(hash, basket.Items, r.maxBasket)) // which lets the rest go
	}
	return rank.Basket(basket)
}
