package e2e_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// shopParents are the tables that the order lines of t lead to. Order 5 is a guest's, and product 5 is postage.
const shopParents = `
	CREATE TABLE rrwd.customers (id int PRIMARY KEY, wholesale boolean, note text);
	CREATE TABLE rrwd.orders (id bigint PRIMARY KEY, customer int REFERENCES rrwd.customers ON UPDATE CASCADE ON DELETE SET NULL,
		open boolean, placed_at timestamptz, weight int, kind text);
	CREATE TABLE rrwd.products (id int PRIMARY KEY, fee boolean);
	INSERT INTO rrwd.customers SELECT generate_series(0, 4), false;
	INSERT INTO rrwd.orders SELECT id, nullif(id, 5), true, now() - id * interval '1 hour', 1, 'view' FROM generate_series(0, 5) AS id;
	INSERT INTO rrwd.products SELECT id, id = 5 FROM generate_series(0, 5) AS id;`

const shopKeys = `ALTER TABLE rrwd.t ADD FOREIGN KEY (k) REFERENCES rrwd.orders ON UPDATE CASCADE ON DELETE CASCADE,
	ADD FOREIGN KEY (item) REFERENCES rrwd.products ON DELETE CASCADE`

var retailLines = rrwd.FollowedTable{
	Basket: "k", Item: "item", Time: "orders.placed_at", Weight: "orders.weight",
	Where: "orders.open AND customers.wholesale IS NOT TRUE AND NOT products.fee",
}

// withShop makes the parents, and the table t with products 1, 2 and postage in order 1.
func (g graph) withShop() graph {
	g.exec(shopParents + "CREATE TABLE rrwd.t (k bigint, item int); INSERT INTO rrwd.t VALUES (1, 1), (1, 2), (1, 5);" + shopKeys)
	return g
}

func (g graph) basketTimes() (times []int64) {
	for _, data := range column[[]byte](g, "SELECT data FROM rrwd.packed_baskets") {
		basket, ok := codec.UnpackBasket(nil, data)
		require.True(g.t, ok)
		times = append(times, basket.At)
	}
	return times
}

func TestAnyHistoryOfAShopEqualsARecount(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	rapid.Check(t, func(t *rapid.T) {
		settings := anySettings.Draw(t, "settings")
		const insert = `INSERT INTO rrwd.t (k, item, quantity) SELECT o.id, p.id, #
			FROM rrwd.orders AS o, rrwd.products AS p WHERE o.id IN (?, ?, #) AND p.id IN (?, ?, ?, #)`
		h := &tableHistory{history{graph: g.emptied(t).configure(settings), rt: t}, []string{
			insert, insert, insert, insert,
			"INSERT INTO rrwd.t (k, item, quantity) VALUES (NULL, NULL, #)",
			"UPDATE rrwd.t SET quantity = # WHERE item = ?",
			"UPDATE rrwd.orders SET open = NOT open WHERE id IN (?, ?)",
			"UPDATE rrwd.orders SET placed_at = now() + (# - 6) * interval '20 hours' WHERE id IN (?, ?)",
			"UPDATE rrwd.orders SET weight = ?, kind = ('{view,purchase,other}'::text[])[# / 3 + 1] WHERE id IN (?, ?, ?)",
			"UPDATE rrwd.orders SET customer = (SELECT id FROM rrwd.customers WHERE id = ?) WHERE id IN (?, ?)",
			"UPDATE rrwd.orders SET id = (SELECT max(id) + 1 FROM rrwd.orders) WHERE id = ?",
			"DELETE FROM rrwd.orders WHERE id = ?",
			"UPDATE rrwd.customers SET wholesale = NOT wholesale WHERE id IN (?, ?)",
			"UPDATE rrwd.customers SET wholesale = NOT wholesale, id = (SELECT max(id) + 1 FROM rrwd.customers) WHERE id = ?",
			"DELETE FROM rrwd.customers WHERE id = ?",
			"UPDATE rrwd.products SET fee = NOT fee WHERE id IN (?, ?)",
			"DELETE FROM rrwd.products WHERE id = ?",
			"VACUUM FULL rrwd.customers",
		}}
		h.create("k integer", "item integer", "quantity integer")
		h.statements = slices.DeleteFunc(h.statements, func(s string) bool { return strings.Contains(s, "k + 1") }) // that order may be gone
		h.exec(shopParents + shopKeys + "; INSERT INTO rrwd.t (k, item, quantity) SELECT n / 3, n % 5, n FROM generate_series(0, 17) AS n")

		table, weight := retailLines, "weight"
		if rapid.Bool().Draw(t, "by kind") {
			table.Weight, table.Weights = "orders.kind", "view=1, purchase=5"
			weight = "CASE kind WHEN 'view' THEN 1 WHEN 'purchase' THEN 5 END"
		}
		table.Where = rapid.SampledFrom([]string{
			table.Where, table.Where + " AND quantity > 2", "quantity > 2 OR NOT customers.wholesale",
			"k IN (SELECT id FROM rrwd.orders WHERE open) AND NOT products.fee",
		}).Draw(t, "where")

		h.run(table, func() {
			model, times, unusable := &naiveBaskets{baskets: make(map[string]rrwd.Basket)}, make(map[string]int64), 0
			for _, row := range tableRows[struct {
				Basket, Item *string
				At           *time.Time
				Weight       int
			}](h.graph, "SELECT k::text, item::text, placed_at, coalesce("+weight+`, 0) FROM rrwd.t
				LEFT JOIN rrwd.orders ON orders.id = k LEFT JOIN rrwd.customers ON customers.id = customer
				LEFT JOIN rrwd.products ON products.id = item WHERE `+table.Where) {
				if row.Basket == nil || row.Item == nil || row.Weight == 0 || time.Until(*row.At) > 24*time.Hour {
					unusable++
				} else {
					model.add(rrwd.Basket{ID: *row.Basket, Items: []string{*row.Item}, Weight: row.Weight})
					times[*row.Basket] = row.At.UnixMicro()
				}
			}
			h.requireModel(model.graph(settings))
			require.ElementsMatch(t, slices.Collect(maps.Values(times)), h.basketTimes())
			require.EqualValues(t, unusable, h.status().UnusableRows)
		})
	})
}

func TestChangedParentsReachTheGraphWithoutALoad(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	report := g.follow(retailLines)
	assert.Contains(t, report.IndexAdvice, ".orders (customer);")
	require.NoError(t, g.setMaxAge("30d"))
	for _, step := range [][2]string{
		{"INSERT INTO rrwd.t VALUES (5, 1), (5, 2)", "1-2:2"},
		{"UPDATE rrwd.customers SET wholesale = true", "1-2:1"},
		{"UPDATE rrwd.orders SET weight = 4", "1-2:4"},
		{"UPDATE rrwd.orders SET customer = NULL, placed_at = now() - interval '40 days' WHERE id = 1", "1-2:4"},
		{"UPDATE rrwd.orders SET placed_at = now() WHERE id = 1", "1-2:8"},
		{"UPDATE rrwd.orders SET open = false WHERE id = 5; UPDATE rrwd.products SET fee = id = 2", "1-5:4"},
		{"ALTER TABLE rrwd.products RENAME id TO sku; ALTER TABLE rrwd.products RENAME TO goods; UPDATE rrwd.goods SET fee = sku = 1", "2-5:4"},
	} {
		g.exec(step[0])
		g.verify() // what waits for the update is no difference
		assert.False(t, g.updateTo(step[1]).Loaded, step[0])
		g.verify()
	}
	g.exec("UPDATE rrwd.customers SET id = id, note = 'not read'")
	assert.Zero(t, g.status().Queued)

	g.exec("UPDATE rrwd.orders SET weight = 2; DELETE FROM rrwd.follow_notes")
	v, err := g.Verify(background)
	require.NoError(t, err)
	assert.Len(t, v.Differences, 1, "a missed change of a parent")
}

func TestLineThatCommitsAfterItsCustomerChangedIsRead(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	g.follow(retailLines)
	open, err := sharedPool().Begin(background)
	require.NoError(t, err)
	defer open.Rollback(background)
	_, err = open.Exec(background, g.qualify("UPDATE rrwd.customers SET wholesale = true WHERE id = 2"))
	require.NoError(t, err)
	g.exec("INSERT INTO rrwd.t VALUES (2, 1), (2, 2)")
	g.updateTo("1-2:2")
	require.NoError(t, open.Commit(background))
	g.updateTo("1-2:1")
}

func TestBasketHasTheGreatestWeightOfItsRows(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TYPE rrwd.kind AS ENUM ('view', 'buyer''s', 'refund'); CREATE TABLE rrwd.t (k int, item text, kind rrwd.kind);
		INSERT INTO rrwd.t VALUES (1, 'a', 'view'), (1, 'b', 'buyer''s'), (1, 'c', 'refund'), (2, 'a', 'view'), (2, 'b', 'view')`)
	g.follow(rrwd.FollowedTable{Basket: "k", Item: "item", Weight: "kind", Weights: "view=1,buyer's=5"})
	g.updateTo("a-b:6")
	assert.EqualValues(t, 1, g.status().UnusableRows)
	g.exec("UPDATE rrwd.t SET kind = 'buyer''s' WHERE k = 2 AND item = 'b'")
	g.updateTo("a-b:10")
	g.verify()
}

func TestParentsOfEdgesByCompositeAndRepeatedKeys(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TABLE rrwd."Days" (shop text, day date, weight numeric, PRIMARY KEY (shop, day)) PARTITION BY LIST (shop);
		CREATE TABLE rrwd.rest PARTITION OF rrwd."Days" DEFAULT; INSERT INTO rrwd."Days" VALUES ('x', '2020-02-01', 1);
		CREATE TABLE rrwd.pages (id text PRIMARY KEY, hits int); INSERT INTO rrwd.pages VALUES ('a', 1), ('b', 1), ('c', 1);
		CREATE TABLE rrwd.t (k text REFERENCES rrwd.pages, "To" text REFERENCES rrwd.pages, shop text, day date,
			UNIQUE (k, "To"), FOREIGN KEY (shop, day) REFERENCES rrwd."Days");
		INSERT INTO rrwd.t VALUES ('a', 'b', 'x', '2020-02-01'), ('b', 'c', 'x', '2020-02-01')`)
	table := rrwd.FollowedTable{Source: "k", Target: "To", Weight: "Days.weight", Where: "pages.hits > 0"}
	_, err := g.FollowSQL(background, g.located(table), false)
	require.ErrorContains(t, err, `in its place write "k" or "To"`)
	table.Where = `k.hits > 0 AND 1 / "To".hits > 0`
	g.follow(table)
	g.exec(`SET LOCAL DateStyle = 'SQL, DMY'; UPDATE rrwd."Days" SET weight = 3`)
	g.updateTo("a-b:3 b-c:3")
	g.exec("UPDATE rrwd.pages SET hits = 0 WHERE id = 'c'")
	g.updateTo("a-b:3")
	assert.EqualValues(t, 1, g.status().UnusableRows, "the condition divides by zero")
	g.verify()
}

func TestWhatCannotBeReadFromParentsIsRefused(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	for table, problem := range map[rrwd.FollowedTable]string{
		{Time: "invoices.at"}:                                      `only to "customers", "orders", "products"`,
		{Where: "rrwd.orders.open"}:                                "without a schema",
		{Time: "orders.at"}:                                        `has no column "at"`,
		{Weight: "orders.kind"}:                                    "or list weights",
		{Weights: "view=1"}:                                        "needs a weight column",
		{Weight: "orders.kind", Weights: "view=0.2"}:               "whole number",
		{Weight: "orders.kind", Weights: "view=1,view=2"}:          `"view=2"`,
		{Where: "suppliers.id > 0"}:                                "no foreign key leads",
		{Where: "orders.placed_at > now()"}:                        "uses now",
		{Where: "orders.placed_at > 'yesterday'"}:                  "uses 'yesterday'",
		{Where: "orders.open AND orders IS NOT NULL"}:              "whole rows",
		{Where: "item IN (SELECT id FROM rrwd.products)"}:          "as TABLE.COLUMN",
		{Where: "orders.customer IN (SELECT id FROM rrwd.orders)"}: "as TABLE.COLUMN",
	} {
		table.Basket, table.Item = "k", "item"
		_, err := g.FollowSQL(background, g.located(table), false)
		assert.ErrorIs(t, err, rrwd.ErrInvalid, table)
		assert.ErrorContains(t, err, problem, table)
	}
}

func TestPrintedSQLServesASchemaChange(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	g.follow(retailLines)
	const change = "ALTER TABLE rrwd.orders ALTER weight TYPE bigint;"
	require.ErrorContains(t, g.try(change), "cannot alter type")
	follow, err := g.FollowSQL(background, g.located(retailLines), true)
	require.NoError(t, err)
	_, err = sharedPool().Exec(background, g.UnfollowSQL()+g.qualify(change+"UPDATE rrwd.orders SET weight = 3;")+follow)
	require.NoError(t, err)
	g.updateTo("1-2:3")
	assert.Equal(t, g.located(retailLines).Where, g.status().Followed.Graph.Where)
	assert.Len(t, g.status().Followed.Parents, 3)

	for range 2 {
		_, err = sharedPool().Exec(background, g.UnfollowSQL())
		require.NoError(t, err)
	}
	assert.Nil(t, g.status().Followed)
	g.exec("DROP TABLE rrwd.t, rrwd.orders, rrwd.customers, rrwd.products")
	g.updateTo("1-2:3")
}

func TestParentsAndLabelsUnderSeparateRolesAndARenamedSchema(t *testing.T) {
	t.Parallel()
	g, other := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)}), pgtest.Schema(t)
	role, owner := g.newRole("_owner")
	g.exec("CREATE SCHEMA " + g.Schema() + " AUTHORIZATION " + role)
	require.NoError(t, owner.CreateDatabaseTables(background))
	g.withShop().exec("ALTER TABLE rrwd.products ADD name text")
	lines, err := owner.FollowSQL(background, g.located(retailLines), false)
	require.NoError(t, err)
	labels, err := owner.FollowLabelsSQL(background, rrwd.FollowedLabels{Table: g.qualify("rrwd.products"), Key: "id", Label: "name"}, false)
	require.NoError(t, err)
	_, err = sharedPool().Exec(background, lines+labels)
	require.NoError(t, err)
	owner.updateTo("1-2:1")

	g.exec("ALTER SCHEMA " + g.Schema() + " RENAME TO " + other)
	g.exec("UPDATE " + other + ".products SET fee = false, name = 'Postage' WHERE id = 5")
	g.exec("ALTER SCHEMA " + other + " RENAME TO " + g.Schema())
	assert.False(t, owner.updateTo("1-2:1 1-5:1 2-5:1").Loaded)
	assert.Equal(t, "5=Postage", g.labels())
	owner.verify()
	_, err = owner.Unfollow(background)
	require.NoError(t, err)
}

// The triggers of the first release note an order's key as that of a basket.
func TestSQLThatTheFirstReleasePrintedWorksBeforeAndAfterMigrating(t *testing.T) {
	t.Parallel()
	printed, err := os.ReadFile("testdata/follow_1e48844.sql")
	require.NoError(t, err)
	g := releasedGraph(t, "baskets")
	g.exec(`CREATE TABLE rrwd.orders (id bigint PRIMARY KEY, open boolean); CREATE TABLE rrwd.t (k bigint REFERENCES rrwd.orders, item int);
		INSERT INTO rrwd.orders VALUES (1, true), (2, true); INSERT INTO rrwd.t VALUES (1, 1), (1, 2), (2, 1), (2, 2)`)
	for range 2 {
		g.exec(strings.ReplaceAll(string(printed), "{schema}", g.Schema()))
		require.NoError(t, g.CreateDatabaseTables(background))
		g.updateTo("1-2:2")
		g.exec("UPDATE rrwd.orders SET open = id = 1")
		assert.False(t, g.updateTo("1-2:1").Loaded)
		assert.Len(t, g.status().Followed.Parents, 1)
		g.verify()
		g.exec("UPDATE rrwd.orders SET open = true")
	}
}
