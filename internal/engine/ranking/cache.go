package ranking

import (
	"context"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/rankstore"
)

// A basketCache keeps the first baskets that are read, until its room is used up. Each basket is
// needed by all of its items, which lie in different ranges.
type basketCache struct {
	baskets map[rrw.ID]rank.Basket
	room    int64 // in bytes
}

// baskets returns the baskets with some hashes, which may repeat.
func (r *ranker) baskets(ctx context.Context, hashes []rrw.ID) (map[rrw.ID]rank.Basket, error) {
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	found := make(map[rrw.ID]rank.Basket, len(hashes))
	var missing []rrw.ID
	r.cache.Change(func(cache *basketCache) {
		for _, hash := range hashes {
			if basket, cached := cache.baskets[hash]; cached {
				found[hash] = basket
			} else {
				missing = append(missing, hash)
			}
		}
	})
	err := rankstore.EachBasket(ctx, r.tx, missing, func(hash rrw.ID, basket codec.Basket) { found[hash] = r.counted(hash, basket) })
	r.cache.Change(func(cache *basketCache) {
		const entryBytes = 96
		for _, hash := range missing {
			if _, cached := cache.baskets[hash]; !cached && cache.room > 0 {
				cache.baskets[hash] = found[hash]
				cache.room -= entryBytes + 8*int64(len(found[hash].Items))
			}
		}
	})
	return found, err
}
