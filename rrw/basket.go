package rrw

import (
	"cmp"
	"slices"
)

// SampleItems returns those of a basket's items, sorted by id, whose pairs count: all of them, or past
// the limit those with the lowest hash(basket, item). They stay sorted.
func SampleItems(basket ID, items []ID, limit int) []ID {
	if len(items) <= limit {
		return items
	}
	rank := order(mix(basket))
	sample := slices.SortedFunc(slices.Values(items), func(a, b ID) int { return cmp.Compare(rank.of(a), rank.of(b)) })[:limit]
	slices.Sort(sample)
	return sample
}

// NewPairs yields each pair of items, except the pairs whose two items are both in other. The two lists are sorted.
func NewPairs(items, other []ID, yield func(a, b ID)) {
	known := func(item ID) bool {
		_, found := slices.BinarySearch(other, item)
		return found
	}
	for i, a := range items {
		if known(a) {
			continue
		}
		for j, b := range items {
			if j < i || j > i && len(other) > 0 && known(b) {
				yield(a, b)
			}
		}
	}
}
