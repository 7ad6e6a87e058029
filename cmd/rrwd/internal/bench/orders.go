package bench

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/rrwd/rrwd"
)

const (
	largestOrder = 500 // The default of max_basket, so that rrwd and yardstick U count the same pairs.
	singleOrders = 500
	batchOrders  = 5000
	orderBatch   = 50
)

// An orderCost is the time and the bytes of write-ahead log for each order.
type orderCost struct{ seconds, logged float64 }

// An orderSink applies some orders in one go.
type orderSink func(context.Context, []basket) error

// Orders measures what a stream of orders costs rrwd, beside yardstick U: upserting each order's pairs into a
// plain table of counts. It holds all items in memory.
func Orders(ctx context.Context, config Config, items iter.Seq2[rrwd.BasketItem, error], settings func(*rrwd.Settings) error) (rows []Row, err error) {
	baskets, err := groupBaskets(items)
	if err != nil {
		return nil, err
	}
	learnt, heldOut, err := holdOut(slices.DeleteFunc(baskets, func(b basket) bool { return len(b.items) > largestOrder }))
	if err != nil {
		return nil, err
	}
	err = withScratchSpace(ctx, config, func(r *run) error {
		defer func() { rows = r.rows }()
		r.Log(fmt.Sprintf("Starting from %d baskets, with %d held out.", len(learnt), len(heldOut)))
		client, err := r.learn(ctx, learnt, settings)
		if err != nil {
			return err
		}
		upsert, err := r.countPairs(ctx, learnt)
		if err != nil {
			return err
		}
		singles, rest := heldOut[:min(singleOrders, len(heldOut))], heldOut[min(singleOrders, len(heldOut)):]
		if err := r.compareOrders(ctx, client, upsert, singles, 1); err != nil || len(rest) == 0 {
			return err
		}
		return r.compareOrders(ctx, client, upsert, rest[:min(batchOrders, len(rest))], orderBatch)
	})
	return rows, err
}

// countPairs fills the table of yardstick U from some baskets, and returns the way to add more.
func (r *run) countPairs(ctx context.Context, baskets []basket) (orderSink, error) {
	schema := r.schema("plain")
	_, err := r.pool.Exec(ctx, "CREATE SCHEMA "+schema+"; CREATE TABLE "+schema+
		`.pairs (a text COLLATE "C", b text COLLATE "C", n bigint, PRIMARY KEY (a, b)) WITH (fillfactor = 90)`)
	if err != nil {
		return nil, err
	}
	upsert := func(ctx context.Context, orders []basket) error {
		items := make([][]string, len(orders))
		for i, order := range orders {
			items[i] = order.items
		}
		text, _ := json.Marshal(items) // Strings always encode.
		_, err := r.pool.Exec(ctx, "INSERT INTO "+schema+`.pairs SELECT a, b, count(*)
			FROM jsonb_array_elements($1::text::jsonb) AS basket, jsonb_array_elements_text(basket) AS a, jsonb_array_elements_text(basket) AS b
			WHERE a <> b GROUP BY a, b ON CONFLICT (a, b) DO UPDATE SET n = pairs.n + excluded.n`, string(text))
		return err
	}
	return upsert, upsert(ctx, baskets)
}

// compareOrders records what the same orders cost U and rrwd, in batches of a size.
func (r *run) compareOrders(ctx context.Context, client *rrwd.Client, upsert orderSink, orders []basket, batch int) error {
	plain, err := r.costOfOrders(ctx, r.schema("plain"), upsert, orders, batch)
	if err != nil {
		return err
	}
	ours, err := r.costOfOrders(ctx, client.Schema(), func(ctx context.Context, orders []basket) error {
		queued := make([]rrwd.Basket, len(orders))
		for i, order := range orders {
			queued[i] = rrwd.Basket{ID: rand.Text(), Items: order.items, At: order.at}
		}
		if err := client.AddBaskets(ctx, slices.Values(queued)); err != nil {
			return err
		}
		_, err := client.Update(ctx)
		return err
	}, orders, batch)
	if err != nil {
		return err
	}
	how := fmt.Sprintf(" for each of %d orders, %d at a time", len(orders), batch)
	r.add(Row{Work: "U: time" + how, Value: plain.seconds, Unit: "s"}, 0, "")
	r.add(Row{Work: "rrwd: time" + how, Value: ours.seconds, Unit: "s"}, plain.seconds, "U")
	r.add(Row{Work: "U: log" + how, Value: plain.logged, Unit: "B"}, 0, "")
	r.add(Row{Work: "rrwd: log" + how, Value: ours.logged, Unit: "B"}, plain.logged, "U")
	return nil
}

// costOfOrders starts from a vacuum and a checkpoint. The log is the whole server's.
func (r *run) costOfOrders(ctx context.Context, schema string, apply orderSink, orders []basket, batch int) (orderCost, error) {
	if err := r.vacuumAndCheckpoint(ctx, schema); err != nil {
		return orderCost{}, err
	}
	const position = "SELECT (pg_current_wal_insert_lsn() - '0/0')::float8"
	var before, after float64
	if err := r.pool.QueryRow(ctx, position).Scan(&before); err != nil {
		return orderCost{}, err
	}
	started := time.Now()
	for some := range slices.Chunk(orders, batch) {
		if err := apply(ctx, some); err != nil {
			return orderCost{}, err
		}
	}
	seconds, n := time.Since(started).Seconds(), float64(len(orders))
	err := r.pool.QueryRow(ctx, position).Scan(&after)
	return orderCost{seconds / n, (after - before) / n}, err
}
