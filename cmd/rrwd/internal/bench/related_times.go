package bench

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"
)

const (
	historyItems = 1000
	timedCalls   = 200
	callsPerTurn = 20 // A call that follows a much longer one is slow, which would inflate P if each took one turn.
)

// timeSuggestions returns P and the median times of an item, a cart and a history.
func (r *run) timeSuggestions(ctx context.Context, s *shop, random *rand.Rand) ([]Row, error) {
	plain, err := r.loadLines(ctx, s)
	if err != nil {
		return nil, err
	}
	rows := []Row{{Work: pointReadWork}}
	calls := []func(int) error{func(i int) error {
		b := i * len(s.baskets) / timedCalls
		return r.pool.QueryRow(ctx, pointRead(plain), b, s.baskets[b][0]).Scan(new(float64))
	}}
	for _, size := range []int{1, largestCart, historyItems} {
		carts := make([][]string, timedCalls)
		for i := range carts {
			carts[i] = s.keysOf(s.purchases(size, random))
		}
		rows = append(rows, Row{Work: fmt.Sprintf("related_to_all of %d", len(carts[0]))})
		calls = append(calls, func(i int) error {
			_, err := r.suggest(ctx, carts[i])
			return err
		})
	}
	times := make([]samples, len(calls))
	for first := 0; first < 2*timedCalls; first += callsPerTurn {
		for kind, call := range calls {
			for i := first; i < first+callsPerTurn; i++ {
				if err := times[kind].time(func() error { return call(i % timedCalls) }); err != nil {
					return nil, err
				}
			}
		}
	}
	for i := range rows {
		rows[i].Work += ", median"
		rows[i].Value, rows[i].Unit = times[i][timedCalls:].quantile(0.5), "s" // The first pass only fills the cache.
		if i > 0 {
			rows[i].Ratio, rows[i].Relative = rows[i].Value/rows[0].Value, "P"
		}
	}
	return rows, nil
}

// loadLines fills a table like that of yardstick L with an edge from each basket to its items, and returns its name.
func (r *run) loadLines(ctx context.Context, s *shop) (string, error) {
	schema := r.schema("plain")
	table := schema + ".plain_edges"
	_, err := r.pool.Exec(ctx, "CREATE SCHEMA "+schema+"; CREATE TABLE "+table+" (source bigint, target bigint, weight float8, PRIMARY KEY (source, target))")
	if err != nil {
		return "", err
	}
	var lines [][]any
	for b, items := range s.baskets {
		for _, item := range items {
			lines = append(lines, []any{b, item, 1.0})
		}
	}
	_, err = r.pool.CopyFrom(ctx, pgx.Identifier{schema, "plain_edges"}, []string{"source", "target", "weight"}, pgx.CopyFromRows(lines))
	if err != nil {
		return "", err
	}
	return table, r.vacuumAndCheckpoint(ctx, schema)
}

// purchases returns n distinct items, or all that there are. They come from a run of baskets, so that
// they are as popular as a customer's would be.
func (s *shop) purchases(n int, random *rand.Rand) (items []int) {
	bought, first := map[int]bool{}, random.IntN(len(s.baskets))
	for i := 0; i < len(s.baskets) && len(items) < n; i++ {
		for _, item := range s.baskets[(first+i)%len(s.baskets)] {
			if !bought[item] {
				bought[item], items = true, append(items, item)
			}
		}
	}
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(n, len(items))]
}
