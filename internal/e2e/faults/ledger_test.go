package faults_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"

	"github.com/rrwd/rrwd"
)

// A write is one transaction of a writer, or one imported file.
type write struct {
	number  int
	baskets []rrwd.Basket // a graph of edges is given their pairs, and one of messages their text
	sign    float64       // -1 takes the baskets back
}

func (w write) name() string { return fmt.Sprint("write", w.number) }

// pairs returns what the write adds to each edge.
func (w write) pairs() (edges []rrwd.Edge) {
	for _, basket := range w.baskets {
		for i, source := range basket.Items {
			for _, target := range basket.Items[:i] {
				edges = append(edges, rrwd.Edge{Source: source, Target: target, Weight: w.sign})
			}
		}
	}
	return edges
}

// weights has each edge from both of its ends.
type weights map[[2]string]float64

func (sums weights) add(w write) {
	for _, edge := range w.pairs() {
		for _, ends := range [][2]string{{edge.Source, edge.Target}, {edge.Target, edge.Source}} {
			if sums[ends] += edge.Weight; sums[ends] == 0 {
				delete(sums, ends)
			}
		}
	}
}

// A ledger makes up writes, and works out the graph that any set of them gives. They commute, so
// their order does not matter.
type ledger struct {
	mu           sync.Mutex
	count        int
	open         map[string]write // tried, and not yet known to be applied
	acknowledged []string         // among those
	settled      weights          // the sum of all others that were applied
	stock        []rrwd.Basket    // settled, and not yet taken back
}

// draft returns a write of n baskets. It takes old ones back once there are enough, so that edges
// come and go and the graph keeps its size.
func (l *ledger) draft(random *rand.Rand, n int, mayRemove bool) write {
	const vertices, reach, enough = 80, 8, 120
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	w := write{number: l.count, sign: 1}
	if mayRemove && len(l.stock) >= enough+n {
		w.sign, w.baskets, l.stock = -1, l.stock[:n], l.stock[n:]
	}
	for len(w.baskets) < n {
		basket, first := rrwd.Basket{ID: fmt.Sprint(l.count, ".", len(w.baskets))}, random.IntN(vertices)
		for _, offset := range random.Perm(reach)[:2+random.IntN(3)] {
			basket.Items = append(basket.Items, fmt.Sprint("v", (first+offset)%vertices))
		}
		w.baskets = append(w.baskets, basket)
	}
	l.open[w.name()] = w
	return w
}

func (l *ledger) acknowledge(w write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged = append(l.acknowledged, w.name())
}

// expect returns the graph in which the named writes are applied, each once.
func (l *ledger) expect(applied []string) weights {
	l.mu.Lock()
	defer l.mu.Unlock()
	sums := maps.Clone(l.settled)
	for _, name := range applied {
		sums.add(l.open[name])
	}
	return sums
}

// settle closes the named writes. It returns those that were open, and the names of all that were
// acknowledged since it was last called.
func (l *ledger) settle(applied []string) (closed []write, acknowledged []string) {
	for _, name := range applied {
		if w, isOpen := l.open[name]; isOpen {
			if l.settled.add(w); w.sign > 0 {
				l.stock = append(l.stock, w.baskets...)
			}
			closed = append(closed, w)
			delete(l.open, name)
		}
	}
	acknowledged, l.acknowledged = l.acknowledged, nil
	return closed, acknowledged
}
