package rrwd

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// AddBasket queues a basket. Its items become vertices, and each pair of them gains its weight.
// Items join a known basket, which keeps its first weight and earliest time, so a resend changes
// nothing. A graph that is fed by edges refuses it.
func (s *Session) AddBasket(ctx context.Context, basket Basket) error {
	c := basket.stored()
	return s.enqueue(ctx, basket.Validate(), store.AddBasket, c.Source, c.Items, zeronull.Timestamptz(basket.At), c.Weight)
}

// AddBaskets queues many baskets: all of them, or after an error none.
func (s *Session) AddBaskets(ctx context.Context, baskets iter.Seq[Basket]) error {
	return s.store.EnqueueBaskets(ctx, validated(seq.Infallible(baskets), Basket.Validate, Basket.stored))
}

// RemoveBasket queues the removal of a basket, which takes back exactly what it gave: weights, and
// vertices that are in no other basket and were not added by name.
func (s *Session) RemoveBasket(ctx context.Context, id string) error {
	return s.enqueue(ctx, validateKey("basket", id), store.RemoveBasket, id)
}

func (b Basket) stored() store.Change {
	c := store.Change{Source: b.ID, Items: b.Items, At: b.At, Weight: float64(cmp.Or(b.Weight, 1))}
	if c.Items == nil {
		c.Items = []string{} // nil would be NULL
	}
	if c.At.IsZero() {
		c.At = time.Now()
	}
	return c
}

// ImportBaskets is [Client.Import] for baskets. The items of a basket may come in any order, and
// one without a time gets that of the schema's clock.
func (c *Client) ImportBaskets(ctx context.Context, items iter.Seq2[BasketItem, error], options ImportOptions) (ImportReport, error) {
	rows := validated(items, BasketItem.Validate, func(item BasketItem) engine.Item { return engine.Item(item) })
	return c.load(ctx, options, store.ByBaskets, engine.Import{Items: rows}, func(tx *store.Tx) (counts ImportCounts, err error) {
		see := engine.ClockChooser(&tx.State, !options.KeepClock && tx.Vertices == 0)
		err = tx.EnqueueBaskets(ctx, seq.Map(rows, func(item engine.Item) store.Change {
			see(item.At)
			counts.Rows, counts.Items = counts.Rows+1, counts.Items+1
			return store.Change{Source: item.Basket, Items: []string{item.Item}, At: item.At, Weight: 1}
		}))
		return counts, err
	})
}
