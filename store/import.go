package store

import (
	"context"
	"crypto/rand"
	"iter"

	"github.com/jackc/pgx/v5"
)

// ImportCounts says what became of the rows of an import.
type ImportCounts struct {
	Rows int64 `json:"rows"` // each is in one of the next five counts

	Edges      int64 `json:"edges"`      // distinct pairs with a weight
	Items      int64 `json:"items"`      // that joined a basket
	Repeats    int64 `json:"repeats"`    // further rows for a pair, or for an item that its basket had
	SelfLoops  int64 `json:"self_loops"` // which add only their vertex
	Weightless int64 `json:"weightless"` // distinct pairs with weight 0, which means no edge

	Baskets int64 `json:"baskets"` // that the rows name
	Sampled int64 `json:"sampled"` // of those, the ones with more items than max_basket
	Expired int64 `json:"expired"` // of those, the ones that were older than max_age already
}

// Add adds the counts of some more rows.
func (c *ImportCounts) Add(more ImportCounts) {
	*c = ImportCounts{
		c.Rows + more.Rows, c.Edges + more.Edges, c.Items + more.Items, c.Repeats + more.Repeats,
		c.SelfLoops + more.SelfLoops, c.Weightless + more.Weightless,
		c.Baskets + more.Baskets, c.Sampled + more.Sampled, c.Expired + more.Expired,
	}
}

// EnqueueImport queues the rows of an import as they are. The update combines their repeats, under
// the setting directed as it is by then.
func (t *Tx) EnqueueImport(ctx context.Context, op Op, repeats string, edges iter.Seq2[Edge, error]) (c ImportCounts, err error) {
	origin := repeats + " " + rand.Text()[:12]
	err = copyFrom(ctx, t.tx, pgx.Identifier{t.store.schema, "delta"}, []string{"op", "source", "target", "weight", "body"}, edges,
		func(e Edge) []any {
			c.Rows++
			return []any{string(op), e.Source, e.Target, e.Weight, origin}
		})
	if err != nil {
		return c, err
	}
	_, err = t.queryRow(ctx, "count_queued_import", []any{origin, repeats == "last", t.Settings.Directed},
		&c.Edges, &c.Repeats, &c.SelfLoops, &c.Weightless)
	return c, err
}
