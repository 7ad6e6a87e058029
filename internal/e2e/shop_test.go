package e2e_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestShopGuide(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "it sets search_path")
	const guide = "../../docs/shop.md"
	blocks := sqlBlocks(t, guide)
	require.Len(t, blocks, 3)
	tables, cancel, suggest := blocks[0], blocks[1], blocks[2]
	page, err := os.ReadFile(guide)
	require.NoError(t, err)
	command := regexp.MustCompile(`rrwd follow (\w+) --basket (\w+) --item (\w+) \\\s+--where "(.+)"`).FindStringSubmatch(string(page))
	require.NotNil(t, command)

	g := newGraph(t)
	config := sharedPool().Config()
	config.ConnConfig.RuntimeParams["search_path"] = g.Schema() // where the shop's tables go
	shop, err := pgxpool.NewWithConfig(background, config)
	require.NoError(t, err)
	defer shop.Close()
	run := func(statements string) {
		_, err := shop.Exec(background, statements)
		require.NoError(t, err)
	}
	suggested := func() []int64 {
		rows, _ := shop.Query(background, g.qualify(suggest))
		ids, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (id int64, err error) { return id, row.Scan(&id, nil) })
		require.NoError(t, err)
		return ids
	}

	// Orders 1001 to 1016 each pair product 17 with another. Five of those are sold out, and one order is cancelled.
	run(tables + `
		INSERT INTO products SELECT id, 'product ' || id, CASE WHEN id BETWEEN 11 AND 15 THEN 0 ELSE 9 END FROM generate_series(1, 18) AS id;
		INSERT INTO orders SELECT id, CASE id WHEN 1016 THEN 'cancelled' ELSE 'paid' END FROM generate_series(1001, 1016) AS id;
		INSERT INTO order_items SELECT id, unnest(ARRAY[17, id - 1000]) FROM orders`)
	c, err := rrwd.New(shop, rrwd.Options{Schema: g.Schema()})
	require.NoError(t, err)
	report, err := c.Follow(background,
		rrwd.FollowedTable{Table: command[1], Basket: command[2], Item: command[3], Where: command[4]}, rrwd.FollowOptions{})
	require.NoError(t, err)
	assert.True(t, report.Indexed)
	assert.ElementsMatch(t, []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, suggested())

	run(cancel + "INSERT INTO orders VALUES (1018, 'paid'); INSERT INTO order_items VALUES (1018, 17), (1018, 18)")
	assert.False(t, g.update().Rebuilt)
	assert.ElementsMatch(t, []int64{2, 3, 4, 5, 6, 7, 8, 9, 10, 18}, suggested())
}
