package bench

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd"
)

const (
	suggestions  = 10
	holdOutEvery = 10
	casesPerTask = 5000
	largestCart  = 10
	rareSales    = 10  // An item in no more learnt baskets than this is rare.
	minRareLines = 500 // With fewer held-out lines of rare items, their score would be noise.
	shelvesShown = 2000
)

// A basket has distinct items, and the time of its first row.
type basket struct {
	items []string
	at    time.Time
}

// groupBaskets returns the baskets of two or more items, in the order of their first rows.
func groupBaskets(items iter.Seq2[rrwd.BasketItem, error]) ([]basket, error) {
	var baskets []basket
	positions := make(map[string]int)
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		position, known := positions[item.Basket]
		if !known {
			position, baskets = len(baskets), append(baskets, basket{at: item.At})
			positions[strings.Clone(item.Basket)] = position
		}
		baskets[position].items = append(baskets[position].items, strings.Clone(item.Item))
	}
	for i, b := range baskets {
		slices.Sort(b.items)
		baskets[i].items = slices.Compact(b.items)
	}
	return slices.DeleteFunc(baskets, func(b basket) bool { return len(b.items) < 2 }), nil
}

// holdOut keeps back the newest tenth of the baskets or, without times, every tenth.
func holdOut(baskets []basket) (learnt, heldOut []basket, err error) {
	if len(baskets) < holdOutEvery {
		return nil, nil, fmt.Errorf("it takes at least %d baskets of two or more items, and there are %d", holdOutEvery, len(baskets))
	}
	if !baskets[0].at.IsZero() {
		baskets = slices.SortedStableFunc(slices.Values(baskets), func(a, b basket) int { return a.at.Compare(b.at) })
		cut := len(baskets) * (holdOutEvery - 1) / holdOutEvery
		return baskets[:cut], baskets[cut:], nil
	}
	for i, b := range baskets {
		if (i+1)%holdOutEvery == 0 {
			heldOut = append(heldOut, b)
		} else {
			learnt = append(learnt, b)
		}
	}
	return learnt, heldOut, nil
}

// A shop is the learnt baskets, with numbers for items.
type shop struct {
	keys    []string
	numbers map[string]int
	baskets [][]int
	holders [][]int // the baskets of each item
}

// newShop numbers the items at random, since numbers settle ties and the order of keys may mean something.
func newShop(learnt []basket, random *rand.Rand) *shop {
	s := &shop{numbers: map[string]int{}}
	for _, b := range learnt {
		s.keys = append(s.keys, b.items...)
	}
	slices.Sort(s.keys)
	s.keys = slices.Compact(s.keys)
	random.Shuffle(len(s.keys), func(i, j int) { s.keys[i], s.keys[j] = s.keys[j], s.keys[i] })
	for item, key := range s.keys {
		s.numbers[key] = item
	}
	s.holders = make([][]int, len(s.keys))
	for i, b := range learnt {
		s.baskets = append(s.baskets, s.known(b.items))
		for _, item := range s.baskets[i] {
			s.holders[item] = append(s.holders[item], i)
		}
	}
	return s
}

// known returns the numbers of those keys that the shop has sold.
func (s *shop) known(keys []string) (items []int) {
	for _, key := range keys {
		if item, sold := s.numbers[key]; sold {
			items = append(items, item)
		}
	}
	return items
}

func (s *shop) keysOf(items []int) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = s.keys[item]
	}
	return keys
}

func (s *shop) bestsellers(n int) []int {
	items := make([]int, len(s.keys))
	for i := range items {
		items[i] = i
	}
	slices.SortStableFunc(items, func(a, b int) int { return cmp.Compare(len(s.holders[b]), len(s.holders[a])) })
	return items[:min(n, len(items))]
}

// A recommender returns up to ten items that are not in the cart, best first.
type recommender func(cart []int) []int

// A question asks with some items of a held-out basket for another one.
type question struct {
	cart   []int
	hidden int
}

type task struct {
	name      string
	questions []question
}

// drawTasks returns no task if no held-out basket has two items that were learnt.
func (s *shop) drawTasks(heldOut []basket, random *rand.Rand) []task {
	type line struct {
		basket []int
		place  int
	}
	var baskets [][]int
	var rareLines []line
	for _, b := range heldOut {
		items := s.known(b.items)
		if len(items) < 2 {
			continue
		}
		baskets = append(baskets, items)
		for place, item := range items {
			if len(s.holders[item]) <= rareSales {
				rareLines = append(rareLines, line{items, place})
			}
		}
	}
	if len(baskets) == 0 {
		return nil
	}
	var single, rare, carts []question
	for range casesPerTask {
		items := slices.Clone(baskets[random.IntN(len(baskets))])
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		hidden, cart := items[0], items[1:min(len(items), 1+largestCart)]
		single, carts = append(single, question{cart[:1], hidden}), append(carts, question{cart, hidden})
		if len(rareLines) >= minRareLines {
			l := rareLines[random.IntN(len(rareLines))]
			other := (l.place + 1 + random.IntN(len(l.basket)-1)) % len(l.basket)
			rare = append(rare, question{[]int{l.basket[l.place]}, l.basket[other]})
		}
	}
	tasks := []task{{"one item", single}, {"a rare item", rare}, {"a cart", carts}}
	return slices.DeleteFunc(tasks, func(t task) bool { return len(t.questions) == 0 })
}

// ndcg is the mean of 1/log2(1 + the hidden item's rank), with 0 for one that is not suggested.
func (t task) ndcg(recommend recommender) (sum float64) {
	for _, q := range t.questions {
		if place := slices.Index(recommend(q.cart), q.hidden); place >= 0 {
			sum += 1 / math.Log2(float64(place+2))
		}
	}
	return sum / float64(len(t.questions))
}

// bestsellerShare is the share of the suggestions for single items that go to the top 1% of sellers.
// The items' numbers are random, so the first ones are a sample of the catalogue.
func (s *shop) bestsellerShare(recommend recommender) float64 {
	top := s.bestsellers(max(len(s.keys)/100, 1))
	var slots, taken float64
	for item := range min(len(s.keys), shelvesShown) {
		for _, suggested := range recommend([]int{item}) {
			slots++
			if slices.Contains(top, suggested) {
				taken++
			}
		}
	}
	return taken / max(slots, 1)
}
