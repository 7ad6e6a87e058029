package e2e_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
)

// A tableHistory runs random statements on a followed table, rrwd.t, whose first column is k.
type tableHistory struct {
	history
	statements []string // in which each ? is a key or NULL, and each # a small number
}

// emptied returns the graph without the last history's tables and data, which is quicker than making a schema.
func (g graph) emptied(t *rapid.T) graph {
	g.t = t
	_, err := g.Unfollow(background)
	require.NoError(t, err)
	g.exec("DROP TABLE IF EXISTS rrwd.t, rrwd.low, rrwd.orders, rrwd.customers, rrwd.products")
	require.NoError(t, g.ClearAllTables(background))
	return g
}

// create makes the table: plain, or in two partitions whose columns are in another order.
func (h *tableHistory) create(columns ...string) {
	h.statements = append(h.statements, "DELETE FROM rrwd.t WHERE k = ?", "TRUNCATE rrwd.t", "VACUUM FULL rrwd.t")
	create := "CREATE TABLE rrwd.t (" + strings.Join(columns, ", ") + ")"
	if rapid.Bool().Draw(h.rt, "plain") {
		h.exec(create)
		return
	}
	const attach = "ALTER TABLE rrwd.t ATTACH PARTITION rrwd.low FOR VALUES FROM (0) TO (3)"
	h.exec(create + ` PARTITION BY RANGE (k);
		CREATE TABLE rrwd.high PARTITION OF rrwd.t DEFAULT;
		CREATE TABLE rrwd.low (` + strings.Join(append(columns[1:], columns[0]), ", ") + ");" + attach)
	h.statements = append(h.statements,
		"DELETE FROM rrwd.low WHERE k = ?",
		"UPDATE rrwd.high SET k = k + 1 WHERE k = ? AND k + 1 NOT IN (SELECT k FROM rrwd.t WHERE k IS NOT NULL)",
		"TRUNCATE rrwd.low",
		"ALTER TABLE rrwd.t DETACH PARTITION rrwd.low; DELETE FROM rrwd.low WHERE k = ?;"+attach)
}

func (h *tableHistory) write() {
	for _, statement := range rapid.SliceOfN(rapid.SampledFrom(h.statements), 0, 5).Draw(h.rt, "statements") {
		for strings.ContainsAny(statement, "?#") {
			statement = strings.Replace(statement, "?", rapid.SampledFrom(strings.Fields("0 1 2 3 4 5 NULL")).Draw(h.rt, "key"), 1)
			statement = strings.Replace(statement, "#", fmt.Sprint(rapid.IntRange(0, 8).Draw(h.rt, "number")), 1)
		}
		h.exec(statement)
	}
}

// run follows the table, and checks the graph after each round of writes.
func (h *tableHistory) run(table rrwd.FollowedTable, check func()) {
	h.write()
	h.follow(table)
	for range rapid.IntRange(2, 5).Draw(h.rt, "updates") {
		check()
		h.write()
		h.anyClient().update()
	}
	check()
	require.Zero(h.rt, h.status().Queued)
	h.verify()
}

func tableRows[T any](g graph, query string) []T {
	rows, _ := sharedPool().Query(background, g.qualify(query))
	values, err := pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	require.NoError(g.t, err)
	return values
}

func TestAnyHistoryOfAFollowedBasketTableEqualsARecount(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	rapid.Check(t, func(t *rapid.T) {
		settings := anySettings.Draw(t, "settings")
		const insert = `INSERT INTO rrwd.t (k, item, quantity, at)
			SELECT k, item, #, now() + (# - 6) * interval '20 hours' FROM unnest(ARRAY[?, ?]::int[]) AS k, unnest(ARRAY[?, #, #]) AS item`
		h := &tableHistory{history{graph: g.emptied(t).configure(settings), rt: t}, []string{
			insert, insert, insert, insert,
			"UPDATE rrwd.t SET k = ? WHERE item = ?",
			"UPDATE rrwd.t SET item = ? WHERE k = ? AND item < #",
			"UPDATE rrwd.t SET quantity = #, at = NULL WHERE k = ?",
			"DELETE FROM rrwd.t WHERE k = ? AND quantity < #",
			"UPDATE rrwd.orders SET open = NOT open WHERE id IN (?, ?)",
		}}
		h.create("k integer", "item bigint", "quantity integer", "at timestamptz")
		h.exec(`CREATE TABLE rrwd.orders (id bigint PRIMARY KEY, open boolean);
			INSERT INTO rrwd.orders SELECT generate_series(0, 200), true;
			ALTER TABLE rrwd.t ADD FOREIGN KEY (k) REFERENCES rrwd.orders`)
		if rapid.Bool().Draw(t, "indexed") {
			h.exec("CREATE INDEX ON rrwd.t (k)")
		}
		where := rapid.SampledFrom([]string{"k IN (SELECT id FROM rrwd.orders WHERE open)", "quantity > 2", "true"}).Draw(t, "where")

		h.run(rrwd.FollowedTable{Basket: "k", Item: "item", Time: "at", Where: where}, func() {
			model, unusable := &naiveBaskets{baskets: make(map[string]rrwd.Basket)}, 0
			for _, row := range tableRows[struct {
				Basket, Item *string
				At           *time.Time
			}](h.graph, "SELECT k::text, item::text, at FROM rrwd.t WHERE "+where) {
				if row.Basket == nil || row.Item == nil || row.At != nil && time.Until(*row.At) > 24*time.Hour {
					unusable++
				} else {
					model.add(rrwd.Basket{ID: *row.Basket, Items: []string{*row.Item}, Weight: 1})
				}
			}
			h.requireModel(model.graph(settings))
			status := h.status()
			require.EqualValues(t, len(model.baskets), status.Baskets)
			require.EqualValues(t, unusable, status.UnusableRows)
		})
	})
}

func TestAnyHistoryOfAFollowedEdgeTableEqualsAnImport(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	rapid.Check(t, func(t *rapid.T) {
		settings := anySettings.Draw(t, "settings")
		const weight = "('{1, 2, 0.1, 0.2, 0, 1e308, -1, NaN, NULL}'::float8[])[1 + #]"
		const insert = `INSERT INTO rrwd.t (k, other, weight)
			SELECT DISTINCT k, other, ` + weight + ` FROM unnest(ARRAY[?, ?]::int[]) AS k, unnest(ARRAY[?, ?, #]) AS other
			ON CONFLICT (k, other) DO UPDATE SET weight = excluded.weight`
		h := &tableHistory{history{graph: g.emptied(t).configure(settings), rt: t}, []string{
			insert, insert, insert, insert,
			"UPDATE rrwd.t SET weight = " + weight + " WHERE other = ?",
			"UPDATE rrwd.t SET other = other + 1 WHERE other = ? AND (k, other + 1) NOT IN (SELECT k, other FROM rrwd.t)",
			"DELETE FROM rrwd.t WHERE other = ?",
		}}
		h.create("k integer", "other bigint", "weight float8")
		h.exec("CREATE UNIQUE INDEX ON rrwd.t (k, other)")

		h.run(rrwd.FollowedTable{Source: "k", Target: "other", Weight: "weight"}, func() {
			model, unusable := newNaive(settings), 0
			for _, row := range tableRows[struct {
				Source, Target *string
				Weight         *float64
			}](h.graph, "SELECT k::text, other::text, weight FROM rrwd.t") {
				if row.Source == nil || row.Target == nil || row.Weight == nil || *row.Weight < 0 || math.IsNaN(*row.Weight) {
					unusable++
				} else {
					model.increment(*row.Source, *row.Target, *row.Weight)
				}
			}
			h.requireModel(model)
			require.EqualValues(t, unusable, h.status().UnusableRows)
		})
	})
}
