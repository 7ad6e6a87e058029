package e2e_test

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

var (
	orderLines = rrwd.FollowedTable{Basket: "k", Item: "item"}
	timedLines = rrwd.FollowedTable{Basket: "k", Item: "item", Time: "at"}
)

// located puts a table, by default t, in the graph's schema.
func (g graph) located(table rrwd.FollowedTable) rrwd.FollowedTable {
	table.Table, table.Where = g.qualify("rrwd."+cmp.Or(table.Table, "t")), g.qualify(table.Where)
	return table
}

func (g graph) follow(table rrwd.FollowedTable) rrwd.FollowReport {
	g.t.Helper()
	report, err := g.Follow(background, g.located(table), rrwd.FollowOptions{})
	require.NoError(g.t, err)
	return report
}

// withOrderLines makes the table t, with one basket of a and b.
func (g graph) withOrderLines() graph {
	g.exec(`CREATE TABLE rrwd.t (k bigint, item text, note text); CREATE INDEX ON rrwd.t (k);
		INSERT INTO rrwd.t VALUES (1, 'a'), (1, 'b')`)
	return g
}

// padded repeats a row often enough that a load reports its progress.
func (g graph) padded() graph {
	g.exec("INSERT INTO rrwd.t SELECT 1, 'a' FROM generate_series(1, 70000)")
	return g
}

func (g graph) updateTo(edges string) rrwd.Report {
	g.t.Helper()
	report := g.update()
	g.requireModel(modelOf(defaults, parseEdges(edges)))
	return report
}

func TestItemStaysUntilItsLastRowGoes(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	report := g.follow(orderLines)
	assert.True(t, report.Loaded && report.Indexed)
	assert.False(t, g.follow(orderLines).Loaded, "a second call only catches up")

	g.exec("INSERT INTO rrwd.t VALUES (1, 'a', 'again'); UPDATE rrwd.t SET note = 'first' WHERE note IS NULL")
	assert.EqualValues(t, 1, g.status().Queued, "a column that is not read leaves no note")
	g.exec("DELETE FROM rrwd.t WHERE item = 'a' AND note = 'first'")
	assert.False(t, g.updateTo("a-b:1").Rebuilt)
	g.exec("DELETE FROM rrwd.t WHERE item = 'a'")
	g.updateTo("b-b:0")
}

func TestFollowMissesNoRowAndBlocksNoWriter(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines().padded()
	open, err := sharedPool().Begin(background)
	require.NoError(t, err)
	defer open.Rollback(background)
	_, err = open.Exec(background, g.qualify("INSERT INTO rrwd.t VALUES (1, 'c')"))
	require.NoError(t, err)

	// Progress runs between the tries for the lock, and then inside the load.
	waited, loading := false, false
	g.with(rrwd.Options{Progress: func(p rrwd.Progress) {
		if !waited {
			waited = true
			assert.Contains(t, p.Stage, "waiting")
			assert.NoError(t, g.try("INSERT INTO rrwd.t VALUES (2, 'a'), (2, 'b')"))
			assert.NoError(t, open.Commit(background))
		} else if !loading && !strings.Contains(p.Stage, "waiting") {
			loading = true
			assert.NoError(t, g.try("SET LOCAL lock_timeout = '5s'; INSERT INTO rrwd.t VALUES (3, 'a'), (3, 'b')"))
		}
	}}).follow(orderLines)
	g.updateTo("a-b:3 a-c:1 b-c:1")
}

func TestNextUpdateDoesAnInterruptedLoad(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines().padded()
	g.apply("x-y:1")
	_, err := g.Follow(background, g.located(orderLines), rrwd.FollowOptions{})
	require.ErrorIs(t, err, rrwd.ErrNotEmpty)

	ctx, cancel := context.WithCancel(background)
	defer cancel()
	_, err = g.with(rrwd.Options{Progress: func(rrwd.Progress) { cancel() }}).Follow(ctx, g.located(orderLines), rrwd.FollowOptions{Replace: true})
	require.ErrorIs(t, err, context.Canceled)
	g.requireModel(modelOf(defaults, parseEdges("x-y:1")))
	g.updateTo("a-b:1")
}

func TestFollowingRefusesOtherWritesUntilUnfollow(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	const objects = `SELECT (SELECT count(*) FROM pg_class WHERE relnamespace = $1::regnamespace)
		+ (SELECT count(*) FROM pg_proc WHERE pronamespace = $1::regnamespace)
		+ (SELECT count(*) FROM pg_trigger WHERE tgrelid IN ('rrwd.t'::regclass, 'rrwd.delta'::regclass))`
	before, basket := value[int](g, objects, g.Schema()), rrwd.Basket{ID: "9", Items: []string{"a", "b"}}
	g.follow(orderLines)
	require.ErrorIs(t, g.AddBasket(background, basket), rrwd.ErrInvalid)
	require.ErrorContains(t, g.RemoveVertex(background, "a"), "follows a table")
	for _, options := range []rrwd.ImportOptions{{}, {Replace: true}, {Queue: true}} {
		_, err := g.ImportBaskets(background, rowsOf([]rrwd.BasketItem{{Basket: "9", Item: "a"}}), options)
		require.ErrorContains(t, err, "follows")
	}
	require.NoError(t, g.ClearAllTables(background))
	g.updateTo("a-b:1")

	g.exec("INSERT INTO rrwd.t VALUES (1, NULL)")
	for _, want := range []bool{true, false} {
		followed, err := g.Unfollow(background)
		require.NoError(t, err)
		assert.Equal(t, want, followed)
	}
	assert.Equal(t, before, value[int](g, objects, g.Schema()))
	assert.Zero(t, g.status().Queued)
	require.NoError(t, g.AddBasket(background, basket))
	g.updateTo("a-b:2")
}

func TestApplicationWritesWhateverBecomesOfTheTable(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ change, edges, problem string }{
		{"ALTER TABLE rrwd.t RENAME k TO id; ALTER TABLE rrwd.t RENAME item TO k", "a-a:0", ""},
		{"ALTER TABLE rrwd.t DROP note, ADD extra json", "a-a:0", ""},
		{"ALTER TABLE rrwd.t DISABLE TRIGGER USER; INSERT INTO rrwd.t VALUES (2, 'b'); ALTER TABLE rrwd.t ENABLE TRIGGER USER", "a-b:1", ""},
		{"ALTER TABLE rrwd.t DISABLE TRIGGER USER", "", "missing or disabled"},
		{"CREATE TABLE rrwd.child () INHERITS (rrwd.t)", "", "child are missing"},
		{"ALTER TABLE rrwd.t RENAME TO old; CREATE TABLE rrwd.t (LIKE rrwd.old)", "", "another table has taken the name"},
		{"ALTER TABLE rrwd.t SET UNLOGGED", "", "unlogged"},
		{"ALTER TABLE rrwd.t DROP k CASCADE", "", "was dropped"},
		{"ALTER TABLE rrwd.t DROP item CASCADE", "", "was dropped"},
		{"DROP TABLE rrwd.t CASCADE; CREATE TABLE rrwd.t (k bigint, item text)", "", "was dropped"},
	} {
		g := newGraph(t).withOrderLines()
		g.follow(orderLines)
		g.exec(c.change)
		g.exec("INSERT INTO rrwd.t VALUES ('2', 'a'); DELETE FROM rrwd.t WHERE t::text LIKE '(1,b%'")
		if c.problem == "" {
			g.updateTo(c.edges)
			continue
		}
		_, err := g.Update(background)
		require.ErrorIs(t, err, rrwd.ErrFollowBroken, c.change)
		require.ErrorContains(t, err, c.problem)
		_, err = g.Unfollow(background)
		require.NoError(t, err)
	}
}

func TestFollowAgainMendsTriggers(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	g.follow(orderLines)
	g.exec("ALTER TABLE rrwd.t DISABLE TRIGGER USER; INSERT INTO rrwd.t VALUES (2, 'a')")
	assert.True(t, g.follow(orderLines).Loaded)
	g.exec("SET LOCAL session_replication_role = replica; INSERT INTO rrwd.t VALUES (2, 'b')")
	g.updateTo("a-b:2")
}

func TestPartitionsComeAndGo(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec("CREATE TABLE rrwd.t (k bigint, item text) PARTITION BY LIST (k)")
	g.follow(orderLines)
	g.exec("CREATE TABLE rrwd.one PARTITION OF rrwd.t FOR VALUES IN (1)")
	assert.False(t, g.update().Rebuilt, "an empty partition needs no load")
	g.exec("INSERT INTO rrwd.one VALUES (1, 'a'), (1, 'b')")
	assert.False(t, g.updateTo("a-b:1").Rebuilt)
	g.exec(`CREATE TABLE rrwd.two AS SELECT 2::bigint AS k, unnest(ARRAY['b', 'c']) AS item;
		ALTER TABLE rrwd.t ATTACH PARTITION rrwd.two FOR VALUES IN (2)`)
	assert.True(t, g.updateTo("a-b:1 b-c:1").Loaded)
	g.exec("DROP TABLE rrwd.one")
	g.updateTo("b-c:1")
	g.exec("ALTER TABLE rrwd.t DETACH PARTITION rrwd.two")
	assert.Zero(t, g.update().Vertices)
}

func TestKeysOfAnyTypeIgnoreTheSession(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "it sets formats")
	config, err := pgx.ParseConfig(pgtest.DSN())
	require.NoError(t, err)
	config.RuntimeParams = map[string]string{"TimeZone": "Asia/Tokyo", "DateStyle": "German", "bytea_output": "escape", "search_path": ""}
	application, err := pgx.ConnectConfig(background, config)
	require.NoError(t, err)
	defer application.Close(background)

	for keyType, keys := range map[string][]string{
		"uuid":             {"00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000002"},
		"timestamptz":      {"2020-05-01 10:00:00+00", "2020-05-02 10:00:00+00"},
		"bytea":            {`\x00`, `\x61`},
		"numeric":          {"1.0", "1.00"},
		"char(3)":          {"a", "bc"},
		"integer[]":        {"{1}", "{1,2}"},
		"rrwd.size":        {"large", "small"},
		`text COLLATE "C"`: {"A", "a"},
	} {
		g := newGraph(t)
		g.exec("CREATE TYPE rrwd.sizes AS ENUM ('small', 'large'); CREATE DOMAIN rrwd.size AS rrwd.sizes NOT NULL;" +
			"CREATE TABLE rrwd.t (k " + keyType + ", item " + keyType + "); CREATE INDEX ON rrwd.t (k)")
		write := func(statement string) {
			_, err := application.Exec(background, strings.NewReplacer("$a", "'"+keys[0]+"'", "$b", "'"+keys[1]+"'").Replace(g.qualify(statement)))
			require.NoError(t, err, keyType)
		}
		write("INSERT INTO rrwd.t VALUES ($a, $a), ($b, $a), ($b, $b)")
		g.follow(orderLines)
		write("INSERT INTO rrwd.t VALUES ($a, $b)")
		g.update()
		g.requireModel(modelOf(defaults, []rrwd.Edge{{Source: keys[0], Target: keys[1], Weight: 2}}))
		write("DELETE FROM rrwd.t")
		assert.Zero(t, g.update().Vertices, keyType)
	}
}

func TestUnusableRowsAreCounted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		column, usable, unusable string
		table                    rrwd.FollowedTable
	}{
		{"numeric", "1e-400", "(1e400), (-1), ('NaN'), (NULL)", rrwd.FollowedTable{Source: "k", Target: "item", Weight: "x"}},
		{"real", "0", "('Infinity'), (-1), ('NaN'), (NULL)", rrwd.FollowedTable{Source: "k", Target: "item", Weight: "x"}},
		{"date", "NULL", "('5000000-01-01'), ('infinity'), ('-infinity'), ('0001-06-01')", rrwd.FollowedTable{Basket: "k", Item: "item", Time: "x"}},
	} {
		g := newGraph(t)
		g.exec("CREATE TABLE rrwd.t (k text DEFAULT 'k', item text DEFAULT gen_random_uuid(), x " + c.column + ", UNIQUE (k, item))")
		insert := "INSERT INTO rrwd.t (x) VALUES (" + c.usable + "), " + c.unusable +
			"; INSERT INTO rrwd.t (k, x) SELECT unnest(ARRAY[NULL, '', repeat('é', 513)]), " + c.usable
		g.exec(insert)
		assert.EqualValues(t, 1, g.follow(c.table).Read.Rows)
		assert.EqualValues(t, 7, g.status().UnusableRows)
		g.exec(insert)
		g.update()
		assert.EqualValues(t, 14, g.status().UnusableRows)
		g.exec("DELETE FROM rrwd.t")
		g.update()
		assert.Zero(t, g.status().UnusableRows)
	}
}

func TestFollowedBasketsExpireByTheWallClock(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TABLE rrwd.t (k int, item text, at timestamptz);
		INSERT INTO rrwd.t VALUES (1, 'a', now() - interval '2 hours'), (1, 'b', now()), (2, 'b', now()), (2, 'c', now())`)
	report, err := g.Follow(background, g.located(rrwd.FollowedTable{Basket: "k", Item: "item", Time: "at"}),
		rrwd.FollowOptions{Settings: func(s *rrwd.Settings) error { return s.Set("max_age", "1h") }})
	require.NoError(t, err)
	assert.Equal(t, rrwd.WallClock, report.Settings.Clock)
	assert.False(t, report.Indexed)
	assert.WithinDuration(t, value[time.Time](g, "SELECT max(at) FROM rrwd.t"), *g.status().NewestEvent, 0)
	g.exec("INSERT INTO rrwd.t VALUES (1, 'c', now())")
	g.updateTo("b-c:1")
}

func TestFollowUnderSeparateRoles(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	ownerRole, owner := g.newRole("_owner")
	applicationRole, _ := g.newRole("_app")
	g.exec("CREATE SCHEMA " + g.Schema() + " AUTHORIZATION " + ownerRole)
	require.NoError(t, owner.CreateDatabaseTables(background))
	g.exec("GRANT USAGE, CREATE ON SCHEMA " + g.Schema() + " TO " + applicationRole)
	asApplication := func(statements string) { g.exec("SET LOCAL ROLE " + applicationRole + ";" + statements) }
	asApplication(`CREATE TABLE rrwd.t (k bigint, item text) PARTITION BY LIST (k);
		CREATE TABLE rrwd.one PARTITION OF rrwd.t FOR VALUES IN (1); INSERT INTO rrwd.t VALUES (1, 'a'), (1, 'b')`)

	ddl, err := owner.FollowSQL(background, g.located(orderLines), false)
	require.NoError(t, err)
	_, err = sharedPool().Exec(background, ddl)
	require.NoError(t, err)
	owner.updateTo("a-b:1")
	asApplication("CREATE TABLE rrwd.two PARTITION OF rrwd.t FOR VALUES IN (2); INSERT INTO rrwd.t VALUES (2, 'a'), (2, 'b')")
	owner.updateTo("a-b:2")
	_, err = owner.Unfollow(background)
	require.NoError(t, err)

	g.exec("DROP TABLE rrwd.t")
	g.withOrderLines().exec("ALTER TABLE rrwd.t OWNER TO " + ownerRole + ", ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
	_, err = owner.Follow(background, g.located(orderLines), rrwd.FollowOptions{Replace: true})
	require.ErrorContains(t, err, "row-level security")
	assert.Empty(t, g.status().Following)
}

func TestFollowedNamesStayNamesBehindAPooler(t *testing.T) {
	pgtest.SkipIfDistributed(t, "Citus 13.2 passes REVOKE on to its workers with the schema's name unquoted")
	t.Parallel()
	name := pgtest.Schema(t) + `"; $$ }} --'\`
	c, err := rrwd.Open(background, pgtest.Pooler(t), rrwd.Options{Schema: name})
	require.NoError(t, err)
	defer c.Close()
	g := graph{c, t}
	require.NoError(t, g.CreateDatabaseTables(background))
	defer g.exec("DROP SCHEMA " + pgx.Identifier{name}.Sanitize() + " CASCADE")
	const table = `"{{T}} $$'"`
	g.exec(`CREATE TABLE rrwd.` + table + ` ("Order ""$$" int, "select" text)`)
	g.follow(rrwd.FollowedTable{Table: table, Basket: `Order "$$`, Item: "select", Where: `"select" <> '$1\' -- why`})
	g.exec("INSERT INTO rrwd." + table + ` VALUES (1, 'a'), (1, 'b'), (1, '$1\')`)
	g.updateTo("a-b:1")
}

func TestWhatCannotBeFollowedIsRefused(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TABLE rrwd.orders (id bigint PRIMARY KEY, other bigint, at timestamptz);
		CREATE TABLE rrwd.t (k bigint REFERENCES rrwd.orders, item bigint, note text, at timestamptz, extra json);
		CREATE VIEW rrwd.a_view AS TABLE rrwd.t;
		CREATE UNLOGGED TABLE rrwd.unlogged (LIKE rrwd.t);
		CREATE TABLE rrwd.parent (LIKE rrwd.t); CREATE TABLE rrwd.child () INHERITS (rrwd.parent)`)
	refuse := func(table rrwd.FollowedTable, problem string) {
		_, err := g.Follow(background, g.located(table), rrwd.FollowOptions{})
		assert.ErrorIs(t, err, rrwd.ErrInvalid, table)
		assert.ErrorContains(t, err, problem, table)
	}
	for name, problem := range map[string]string{"absent": "no table", "a_view": "a view", "unlogged": "unlogged", "parent": "inherit"} {
		refuse(rrwd.FollowedTable{Table: name, Basket: "k", Item: "item"}, problem)
	}
	for table, problem := range map[rrwd.FollowedTable]string{
		{Basket: "k", Target: "item"}:             "name the columns",
		{Basket: "k", Item: "k"}:                  "twice",
		{Basket: "k", Item: "product"}:            "only k, item, note",
		{Basket: "extra", Item: "item"}:           "json = json",
		{Basket: "k", Item: "item", Time: "note"}: "has the type text",
		{Source: "k", Target: "note"}:             "one type",
		{Source: "k", Target: "item"}:             "CREATE UNIQUE INDEX",
	} {
		refuse(table, problem)
	}
	const subquery = "the only subquery"
	for where, problem := range map[string]string{
		"at > now()":             "uses now",
		"at > 'Yesterday 10:00'": "uses 'Yesterday'",
		"note = 'now' AND at <@ '[today,)'::tstzrange": "uses 'today'",
		"at::date IS NULL":                     "uses date",
		"note = current_user":                  "or user",
		"t IS NOT NULL":                        "whole rows",
		"quantity > 0":                         "does not exist",
		"true); DROP TABLE rrwd.t; SELECT (1":  "multiple commands",
		"k IN (SELECT k FROM rrwd.t)":          subquery,
		"k IN (SELECT k FROM rrwd.child)":      subquery,
		"k IN (SELECT other FROM rrwd.orders)": subquery,
		"item IN (SELECT id FROM rrwd.orders)": subquery,

		"k IN (SELECT id FROM rrwd.orders ORDER BY at LIMIT 9)":                         "LIMIT",
		"k IN (SELECT id FROM rrwd.orders WHERE other IN (SELECT id FROM rrwd.orders))": subquery,
	} {
		refuse(rrwd.FollowedTable{Basket: "k", Item: "item", Where: where}, problem)
	}
	assert.Empty(t, g.status().Following)
	g.follow(rrwd.FollowedTable{Basket: "K", Item: "item", Where: "note <> 'today' AND k NOT IN (SELECT o.id FROM rrwd.orders AS o WHERE o.at < '2020-01-01')"})
}

func TestFollowingAndHashtagsExcludeEachOther(t *testing.T) {
	t.Parallel()
	hashtags := func(s *rrwd.Settings) error { return s.Set("hashtags", "true") }
	g := newGraph(t).withOrderLines()
	for _, replace := range []bool{false, true} {
		_, err := g.Follow(background, g.located(orderLines), rrwd.FollowOptions{Settings: hashtags, Replace: replace})
		require.ErrorContains(t, err, "hashtags feed this graph")
		assert.Empty(t, g.status().Following)
	}

	g.follow(orderLines)
	require.ErrorContains(t, g.ChangeSettings(background, hashtags), "follows the table")
}

func TestReplaceChangesSettingsThatTheOldGraphWouldRefuse(t *testing.T) {
	t.Parallel()
	replace := func(name, value string) rrwd.FollowOptions {
		return rrwd.FollowOptions{Replace: true, Settings: func(s *rrwd.Settings) error { return s.Set(name, value) }}
	}
	g := newGraph(t).withOrderLines()
	require.NoError(t, g.AddBasket(background, rrwd.Basket{ID: "old", Items: []string{"x", "y"}, At: dawn}))
	g.update()
	g.exec("ALTER TABLE rrwd.t ADD at timestamptz DEFAULT now()")
	_, err := g.Follow(background, g.located(timedLines), replace("max_age", "1h"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b"}, g.vertices())

	g = newGraph(t)
	g.apply("x-y:1")
	g.exec(`CREATE TABLE rrwd.t (k text, item text, UNIQUE (k, item));
		INSERT INTO rrwd.t SELECT 'a', 'b' UNION ALL SELECT i::text, i::text FROM generate_series(1, 70000) AS i`)
	pairs := g.located(rrwd.FollowedTable{Source: "k", Target: "item"})
	interruptedFollow := func() {
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		_, err := g.with(rrwd.Options{Progress: func(rrwd.Progress) { cancel() }}).Follow(ctx, pairs, replace("directed", "true"))
		require.ErrorIs(t, err, context.Canceled)
	}
	interruptedFollow()
	_, err = g.Unfollow(background)
	require.NoError(t, err)
	assert.False(t, g.status().Settings.Directed, "the old graph stays, and so does its direction")
	g.updateTo("x-y:1")

	interruptedFollow()
	g.exec("DELETE FROM rrwd.t WHERE k = item; ALTER TABLE rrwd.t DISABLE TRIGGER USER")
	require.NoError(t, g.ChangeSettings(background, replace("walks", "3").Settings))
	_, err = g.Follow(background, pairs, rrwd.FollowOptions{})
	require.NoError(t, err)
	assert.True(t, g.status().Settings.Directed, "whatever loads the table takes the direction along")
	assert.Equal(t, 3, g.status().Settings.Walks)
	assert.Equal(t, parseEdges("a-b:1"), g.edges())
	g.verify()
}

func TestWritesAreNotedWhileTheSchemaHasAnotherName(t *testing.T) {
	t.Parallel()
	for _, table := range []rrwd.FollowedTable{orderLines, {Source: "k", Target: "item"}} {
		g, other := newGraph(t), pgtest.Schema(t)
		g.exec(`CREATE TABLE rrwd.t (k text, item text, UNIQUE (k, item)) PARTITION BY LIST (k);
			CREATE TABLE rrwd.rest PARTITION OF rrwd.t DEFAULT; INSERT INTO rrwd.t VALUES ('a', 'b'), ('a', 'c'), ('b', 'a'), ('b', 'd')`)
		g.follow(table)
		g.exec("ALTER SCHEMA " + g.Schema() + " RENAME TO " + other)
		g.exec(strings.ReplaceAll(`INSERT INTO t VALUES ('c', 'd'), ('c', 'e'); DELETE FROM t WHERE item = 'c';
			UPDATE t SET item = 'e' WHERE item = 'a'`, " t ", " "+other+".t "))
		g.exec("ALTER SCHEMA " + other + " RENAME TO " + g.Schema())
		assert.False(t, g.update().Loaded)
		assert.Zero(t, g.status().UnusableRows)
		noted := g.edges()
		_, err := g.Follow(background, g.located(table), rrwd.FollowOptions{Replace: true})
		require.NoError(t, err)
		assert.Equal(t, g.edges(), noted)
	}
}
