package bench

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/rrwd/rrwd"
)

// A CoView generates a graph like that of a library catalogue: items are linked by the visits, or
// baskets, that they share.
type CoView struct {
	random  *rand.Rand
	all     sampler
	topics  []sampler
	topicOf []int32
}

const (
	topicItems     = 100
	pairsPerItem   = 54 // which gives about 40 edges for each item
	maxBasketItems = 30
	stopChance     = 0.25
	onTopicChance  = 0.7
)

// A sampler draws items by popularity.
type sampler struct {
	items      []int32
	cumulative []float64
}

func (u *sampler) add(item int) {
	total := math.Pow(float64(item+10), -0.8)
	if n := len(u.cumulative); n > 0 {
		total += u.cumulative[n-1]
	}
	u.items, u.cumulative = append(u.items, int32(item)), append(u.cumulative, total)
}

func (u *sampler) draw(random *rand.Rand) int32 {
	i, _ := slices.BinarySearch(u.cumulative, random.Float64()*u.cumulative[len(u.cumulative)-1])
	return u.items[i]
}

// NewCoView returns a generator for at least two items. The topics depend only on their number, and
// the baskets on the seed too.
func NewCoView(items int, seed uint64) *CoView {
	g := &CoView{
		random:  rand.New(rand.NewPCG(seed, 1)),
		topics:  make([]sampler, max(items/topicItems, 1)),
		topicOf: make([]int32, items),
	}
	assign := rand.New(rand.NewPCG(0, 0))
	for item := range items {
		g.topicOf[item] = int32(assign.IntN(len(g.topics)))
		g.topics[g.topicOf[item]].add(item)
		g.all.add(item)
	}
	return g
}

func (g *CoView) nextBasket(basket []int32) []int32 {
	basket = append(basket[:0], g.all.draw(g.random))
	for len(basket) < maxBasketItems {
		from := &g.all
		if g.random.Float64() < onTopicChance {
			from = &g.topics[g.topicOf[basket[0]]]
		}
		if item := from.draw(g.random); !slices.Contains(basket, item) {
			basket = append(basket, item)
		}
		if g.random.Float64() < stopChance {
			break
		}
	}
	return basket
}

// pairs returns the next n pairs of items that share a basket, the lower item in the high half.
func (g *CoView) pairs(n int) []uint64 {
	pairs := make([]uint64, 0, n+maxBasketItems*maxBasketItems)
	var basket []int32
	for len(pairs) < n {
		basket = g.nextBasket(basket)
		for i, a := range basket {
			for _, b := range basket[:i] {
				pairs = append(pairs, uint64(min(a, b))<<32|uint64(max(a, b)))
			}
		}
	}
	return pairs[:n]
}

// Changes returns the increments that the next baskets make, n in all.
func (g *CoView) Changes(n int) iter.Seq[rrwd.Edge] {
	return func(yield func(rrwd.Edge) bool) {
		for _, pair := range g.pairs(n) {
			if !yield(rrwd.Edge{Source: strconv.Itoa(int(pair >> 32)), Target: strconv.Itoa(int(uint32(pair))), Weight: 1}) {
				return
			}
		}
	}
}

// WriteCSV writes a whole graph, sorted. It needs about 430 bytes of memory for each item.
func (g *CoView) WriteCSV(w io.Writer) error {
	pairs := g.pairs(pairsPerItem * len(g.topicOf))
	slices.Sort(pairs)
	out := bufio.NewWriterSize(w, 1<<16)
	fmt.Fprintln(out, "source,target,weight")
	for len(pairs) > 0 {
		n := 1
		for n < len(pairs) && pairs[n] == pairs[0] {
			n++
		}
		fmt.Fprintf(out, "%d,%d,%d\n", pairs[0]>>32, uint32(pairs[0]), n)
		pairs = pairs[n:]
	}
	return out.Flush()
}
