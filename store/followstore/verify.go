package followstore

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// Compare says how the graph differs from the tables that it follows, if any. It leaves
// out what waits for the next update: noted writes, expiry and the first load.
func Compare(ctx context.Context, tx *store.Tx, state store.State) ([]string, error) {
	ofGraph, err := compareGraph(ctx, tx, state)
	if err != nil {
		return nil, err
	}
	ofLabels, err := compareLabels(ctx, tx)
	if err != nil {
		return nil, err
	}
	ofMessages, err := compareMessages(ctx, tx)
	return slices.Concat(ofGraph, ofLabels, ofMessages), err
}

func compareGraph(ctx context.Context, tx *store.Tx, state store.State) ([]string, error) {
	f, err := Open(ctx, tx, state)
	if f == nil || err != nil {
		return nil, err
	}
	var differing int
	err = f.Check(ctx)
	if err == nil && f.Loaded() {
		err = f.withGuard(func() (err error) {
			differing, err = f.compare(ctx)
			return err
		})
	}
	if errors.Is(err, fault.ErrFollowBroken) {
		return []string{err.Error()}, nil
	} else if err != nil || differing == 0 {
		return nil, err
	}
	what := "baskets"
	if f.Edges() {
		what = "edges and vertices"
	}
	return []string{fmt.Sprintf("%s that differ from the table %s: at least %d%s", what, f.Name, differing, outlook(f.NeedsLoad()))}, nil
}

// compare reports a broken watch, or else the number of things that differ from a table that has been loaded.
func (w *watch) compare(ctx context.Context, things string, count func() (int64, error)) ([]string, error) {
	if err := w.Check(ctx); errors.Is(err, fault.ErrFollowBroken) {
		return []string{err.Error()}, nil
	} else if err != nil || w.fingerprints == nil {
		return nil, err
	}
	differing, err := count()
	if err != nil || differing == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("%s that differ from the table %s: %d%s", things, w.Name, differing, outlook(w.missedWrites()))}, nil
}

func outlook(loads bool) string {
	if loads {
		return "; the next update loads it"
	}
	return ""
}

// A subject is a basket, a pair or a vertex.
type subject struct {
	basket         graphstore.BasketID
	source, target string
}

// A comparison adds the hashes of what the table says of each subject, and subtracts those of what the
// graph says, so a sum that is not 0 shows a difference. Subjects share a fixed number of sums, which
// bounds the memory.
type comparison struct {
	*Follower
	seed    maphash.Seed
	sums    [1 << 16]uint64
	ignored map[subject]bool
	untimed map[subject]bool // the baskets to which a column of times gives none
}

// A side is the table or the graph, as the sign of its hashes.
type side int

const (
	theTable side = +1
	theGraph side = -1
)

func (c *comparison) note(from side, about subject, fact any) {
	if !c.ignored[about] {
		hash := maphash.Comparable(c.seed, about)
		c.sums[uint16(hash)] += uint64(from) * maphash.Comparable(c.seed, [2]any{hash, fact})
	}
}

func (f *Follower) compare(ctx context.Context) (differing int, err error) {
	c := &comparison{Follower: f, seed: maphash.MakeSeed(), ignored: make(map[subject]bool), untimed: make(map[subject]bool)}
	readTable, readGraph := c.tableBaskets, c.storedBaskets
	if f.Edges() {
		readTable, readGraph = c.tableEdges, c.storedEdges
	}
	err = f.read(ctx, func() error {
		if err := c.ignoreWaiting(ctx); err != nil {
			return err
		}
		return readTable(ctx)
	})
	if err == nil {
		err = readGraph(ctx)
	}
	for _, sum := range c.sums[:] {
		if sum != 0 {
			differing++
		}
	}
	return differing, err
}

func (c *comparison) each(ctx context.Context, query sql.Query, use func(), into ...any) error {
	return store.ForEach(ctx, c.tx, c.query(query, c.state.Built.Directed), nil, into, func() error {
		use()
		return nil
	})
}

func (c *comparison) ignoreWaiting(ctx context.Context) error {
	var source, target string
	return c.each(ctx, queries.FollowWaiting, func() {
		if !c.Edges() {
			c.ignored[subject{basket: graphstore.NewBasketID(source)}] = true
			return
		}
		for _, waiting := range []subject{{source: source, target: target}, {source: source}, {source: target}} {
			c.ignored[waiting] = true
		}
	}, &source, &target)
}

// A basketFact is an item of a basket, with what the table says of that basket.
type basketFact struct {
	item   rrw.ID
	at     int64 // 0 if the table gives no time
	weight int32
}

func (c *comparison) tableBaskets(ctx context.Context) error {
	var basket, item string
	var at *time.Time
	var weight int32
	maxAge := c.state.Built.MaxAge
	return c.each(ctx, queries.FollowTableItems, func() {
		about := subject{basket: graphstore.NewBasketID(basket)}
		switch {
		case at == nil && maxAge > 0: // the table cannot tell whether it has expired
			c.ignored[about] = true
		case at == nil:
			c.note(theTable, about, basketFact{rrw.KeyID(item), 0, weight})
			if c.Time != "" {
				c.untimed[about] = true
			}
		case !at.Before(maxAge.Before(c.state.Clock().Now())):
			c.note(theTable, about, basketFact{rrw.KeyID(item), at.UnixMicro(), weight})
		}
	}, &basket, &item, &at, &weight)
}

func (c *comparison) storedBaskets(ctx context.Context) error {
	var hash int64
	var tag int32
	var data []byte
	cutoff := c.state.Built.MaxAge.Before(c.state.Clock().Now()).UnixMicro()
	return c.each(ctx, queries.FollowStoredBaskets, func() {
		basket, ok := codec.UnpackBasket(nil, data)
		if !ok || basket.At < cutoff {
			return
		}
		about := subject{basket: graphstore.BasketID{Hash: rrw.ID(hash), Tag: tag}}
		if c.Time == "" || c.untimed[about] {
			basket.At = 0
		}
		for _, item := range basket.Items {
			c.note(theGraph, about, basketFact{item, basket.At, basket.Weight})
		}
	}, &hash, &tag, &data)
}

func (c *comparison) tableEdges(ctx context.Context) error {
	var pair subject
	var weights []float64
	err := c.each(ctx, queries.FollowTableEdges, func() {
		var total float64
		for _, weight := range weights {
			total = rrw.Increment(total, weight)
		}
		if total > 0 && pair.source != pair.target {
			c.note(theTable, pair, total)
		}
	}, &pair.source, &pair.target, &weights)
	if err != nil {
		return err
	}
	return c.vertices(ctx, queries.FollowTableVertices, theTable)
}

func (c *comparison) storedEdges(ctx context.Context) error {
	var pair subject
	var weight float64
	err := c.each(ctx, queries.Edges, func() {
		if c.state.Built.Directed || pair.source < pair.target {
			c.note(theGraph, pair, weight)
		}
	}, &pair.source, &pair.target, &weight)
	if err != nil {
		return err
	}
	return c.vertices(ctx, queries.Vertices, theGraph)
}

func (c *comparison) vertices(ctx context.Context, query sql.Query, from side) error {
	var vertex subject
	return c.each(ctx, query, func() { c.note(from, vertex, true) }, &vertex.source)
}
