package rank

import (
	"cmp"
	"slices"

	"github.com/rrwd/rrwd/rrw"
)

// A Counter adds up the items of baskets. It keeps its memory from one call to the next.
//
// One order has it add a million times. An id is a hash already, so a table that is indexed by its
// last bits is several times faster than a map.
type Counter struct {
	table []sum // at most half full; a value of 0 marks a free place
	used  []int32
	best  []sum
}

type sum struct {
	item  rrw.ID
	value float64
}

// add gives each of the items a weight above 0.
func (c *Counter) add(items []rrw.ID, weight float64) {
	if needed := 2 * (len(c.used) + len(items)); needed > len(c.table) {
		c.grow(needed)
	}
	mask := rrw.ID(len(c.table) - 1)
	for _, item := range items {
		place := item & mask
		for c.table[place].item != item && c.table[place].value != 0 {
			place = (place + 1) & mask
		}
		if c.table[place].value == 0 {
			c.table[place].item, c.used = item, append(c.used, int32(place))
		}
		c.table[place].value += weight
	}
}

func (c *Counter) grow(needed int) {
	old, size := c.take(), 1<<12
	for size < needed {
		size *= 4
	}
	c.table = make([]sum, size)
	for _, s := range old {
		c.add([]rrw.ID{s.item}, s.value)
	}
}

// take empties the counter. The sums are valid until the next add.
func (c *Counter) take() []sum {
	c.best = c.best[:0]
	for _, place := range c.used {
		c.best, c.table[place] = append(c.best, c.table[place]), sum{}
	}
	c.used = c.used[:0]
	return c.best
}

// takeBest returns the highest sums, but for those of some items, and the highest of the rest.
func (c *Counter) takeBest(except ...rrw.ID) (best []sum, firstLeftOut float64) {
	best = slices.DeleteFunc(c.take(), func(s sum) bool { return slices.Contains(except, s.item) })
	best = sortFirst(best, listLength+1, func(a, b sum) int {
		if a.value != b.value {
			return cmp.Compare(b.value, a.value)
		}
		return cmp.Compare(a.item, b.item)
	})
	if len(best) <= listLength {
		return best, 0
	}
	return best[:listLength], best[listLength].value
}

// sortFirst returns the n values that sort first, in order, and overwrites its argument. Once it has
// seen n, it compares most others only with the last of those.
func sortFirst[T any](values []T, n int, compare func(a, b T) int) []T {
	kept, sorted := values[:0], false
	for _, value := range values {
		if sorted && compare(value, kept[n-1]) >= 0 {
			continue
		}
		if kept = append(kept, value); len(kept) == 2*n {
			slices.SortFunc(kept, compare)
			kept, sorted = kept[:n], true
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:min(len(kept), n)]
}
