package store

import (
	"context"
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

// EnqueueTotals queues one change for each distinct edge, whose weight is the sum, the max or the
// last of its rows.
func (t *Tx) EnqueueTotals(ctx context.Context, op Op, repeats string, edges iter.Seq2[Edge, error]) (c ImportCounts, err error) {
	if _, err := t.exec(ctx, "create_import_rows"); err != nil {
		return c, err
	}
	err = copyFrom(ctx, t.tx, pgx.Identifier{"pg_temp", "import_rows"}, []string{"source", "target", "weight", "position"}, edges,
		func(e Edge) []any {
			c.Rows++
			return []any{e.Source, e.Target, e.Weight, c.Rows}
		})
	if err != nil {
		return c, err
	}
	err = t.tx.QueryRow(ctx, t.store.queries["enqueue_totals"], string(op), repeats, t.Settings.Directed).
		Scan(&c.Edges, &c.Repeats, &c.SelfLoops, &c.Weightless)
	return c, err
}
