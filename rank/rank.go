// Package rank works out, from baskets, what the ranking of related items stores: each item's
// companions, and the recent bestsellers. It is pure computation. docs/related.md gives the whole
// formula, whose last step is in migrations/api/related.sql.
//
// An item's companions depend on its own baskets alone, so a new basket changes only those of its items.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/rrwd/rrwd/rrw"
)

const (
	// Window is how many of an item's newest baskets its companions come from.
	Window = 512
	// ShopWindow is how many of the newest baskets the bestsellers come from.
	ShopWindow = 2048
	// listLength is the most companions of an item, and the most bestsellers.
	listLength = 64
)

// A Sale says that a basket holds an item.
type Sale struct {
	Basket rrw.ID // the hash of its id
	At     int64  // its time in microseconds since 1970, or [Alone]
}

// Alone stands for the time of a basket with only one item, which says nothing about companions.
const Alone = math.MinInt64

// Newest overwrites an item's sales, and returns those that its companions come from, newest first.
func Newest(sales []Sale) []Sale {
	sales = slices.DeleteFunc(sales, func(s Sale) bool { return s.At == Alone })
	return sortFirst(sales, Window, func(a, b Sale) int {
		if a.At != b.At {
			return cmp.Compare(b.At, a.At)
		}
		return cmp.Compare(b.Basket, a.Basket)
	})
}

// A Basket is those of its items whose pairs count, sorted by id.
type Basket struct {
	At     int64
	Weight int32
	Items  []rrw.ID
}

// A List is some items with their points, best first.
type List struct {
	Members []rrw.ID
	Points  []float32
}

// Companions returns the items that go best with one, given its baskets as [Newest] orders them.
// It also returns how much evidence those baskets are: their number, with older ones counting less.
//
// A basket counts less the more of the item's baskets came after it, which brings in the season
// without a clock. It also counts less the larger it is, since a wholesale order says little about
// any one pair.
func (c *Counter) Companions(item rrw.ID, baskets []Basket) (_ List, evidence float64) {
	const halfAfter = 24 // later baskets
	var total float64
	later := 0
	for i, basket := range baskets {
		if i > 0 && basket.At != baskets[i-1].At {
			later = i
		}
		if _, counts := slices.BinarySearch(basket.Items, item); !counts {
			continue
		}
		recency := 1 / math.Sqrt(1+3*float64(later)/halfAfter)
		weight := recency * float64(basket.Weight) / toFiveEighths(float64(len(basket.Items)))
		evidence, total = evidence+recency, total+weight
		c.add(basket.Items, weight)
	}
	best, firstLeftOut := c.takeBest(item)
	// Taking off a part of the first that is left out keeps a long list from ending in a cliff.
	return listOf(best, func(value float64) float64 { return toFiveEighths(evidence) * (value - firstLeftOut/2) / total }), evidence
}

// Bestsellers returns the commonest items of the newest baskets. Their points are in proportion to
// their shares of those baskets, and count beside an item's companions where its evidence is thin.
func (c *Counter) Bestsellers(baskets []Basket) List {
	const pointsForAll = 6
	var total float64
	for _, basket := range baskets {
		total += float64(basket.Weight)
		c.add(basket.Items, float64(basket.Weight))
	}
	best, _ := c.takeBest()
	return listOf(best, func(value float64) float64 { return pointsForAll * value / total })
}

func listOf(sums []sum, points func(float64) float64) List {
	list := List{make([]rrw.ID, len(sums)), make([]float32, len(sums))}
	for i, s := range sums {
		list.Members[i], list.Points[i] = s.item, float32(points(s.value))
	}
	return list
}

// toFiveEighths raises to that power. Square roots, unlike [math.Pow], round alike on every machine.
func toFiveEighths(x float64) float64 {
	root := math.Sqrt(x)
	return root * math.Sqrt(math.Sqrt(root))
}
