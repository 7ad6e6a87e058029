package e2e_test

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
	rrwdsql "github.com/rrwd/rrwd/sql"
)

// sqlBlocks returns the SQL examples of a page.
func sqlBlocks(t *testing.T, page string) []string {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// newRole returns a role without rights, and the graph as that role sees it.
func (g graph) newRole(suffix string) (string, graph) {
	pgtest.NeedsSession(g.t.(testing.TB), "SET ROLE")
	role := g.Schema() + suffix
	g.exec("CREATE ROLE " + role + " LOGIN") // Citus connects to its workers as the role
	g.t.Cleanup(func() { g.exec("DROP OWNED BY " + role + " CASCADE; DROP ROLE " + role) })
	config := sharedPool().Config()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET ROLE "+role+"; SET search_path = ''")
		return err
	}
	pool, err := pgxpool.NewWithConfig(background, config)
	require.NoError(g.t, err)
	g.t.Cleanup(pool.Close)
	c, err := rrwd.New(pool, rrwd.Options{Schema: g.Schema()})
	require.NoError(g.t, err)
	return role, graph{c, g.t}
}

func TestDocumentedRoles(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	readerRole, reader := g.newRole("_reader")
	writerRole, writer := g.newRole("_writer")
	g.exec("REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA " + g.Schema() + " FROM PUBLIC")
	for _, block := range sqlBlocks(t, "../../docs/sql.md") {
		if strings.Contains(block, "GRANT") {
			g.exec(strings.NewReplacer("shop_reader", readerRole, "shop_writer", writerRole,
				"SCHEMA rrwd", "SCHEMA "+g.Schema(), "'rrwd'", "'"+g.Schema()+"'").Replace(block))
		}
	}

	edges := parseEdges("a-b:1 b-c:2")
	require.NoError(t, writer.UpdateEdges(background, slices.Values(edges)))
	require.ErrorContains(t, reader.AddBasket(background, rrwd.Basket{ID: "1"}), "permission denied")
	require.NoError(t, writer.AddVertex(background, "a"))
	require.NoError(t, writer.RemoveEdge(background, "a", "c"))
	g.update()
	reader.requireModel(modelOf(defaults, edges))
	for _, level := range []int{0, 5} {
		members, err := reader.GetSameCluster(background, "c", level)
		require.NoError(t, err)
		assert.Contains(t, members, "b")
	}

	const denied = "permission denied"
	require.NoError(t, g.try("SET LOCAL ROLE "+writerRole+"; SELECT rrwd.set_label('a', 'Tent')"))
	require.ErrorContains(t, g.try("SET LOCAL ROLE "+readerRole+"; SELECT rrwd.set_label('a', 'Mat')"), denied)
	assert.Equal(t, "a=Tent", g.labels())
	require.ErrorContains(t, reader.AddVertex(background, "x"), denied)
	_, err := writer.GetSameCluster(background, "c", 5)
	require.ErrorContains(t, err, denied)
	_, err = writer.Status(background)
	require.ErrorContains(t, err, denied)
	for _, role := range []graph{reader, writer} {
		_, err = role.Update(background)
		require.ErrorContains(t, err, denied)
	}
}

func TestOwnerOfASchemaNeedsNoOtherRights(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	role, owner := g.newRole("_owner")
	g.exec("CREATE SCHEMA " + g.Schema() + " AUTHORIZATION " + role)
	owner.create()
	owner.apply("a-b:1")
	owner.requireModel(modelOf(defaults, parseEdges("a-b:1")))
}

func TestOlderClientQueuesAndReadsButDoesNotUpdate(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	g.exec("UPDATE rrwd.rrwd_version SET version = version + 1")

	_, err := g.Update(background)
	require.ErrorIs(t, err, rrwd.ErrNewerSchema)
	require.ErrorIs(t, g.CreateDatabaseTables(background), rrwd.ErrNewerSchema)
	require.NoError(t, g.UpdateEdge(background, "b", "c", 1))
	members, err := g.GetSameCluster(background, "a", 5)
	require.NoError(t, err)
	assert.Equal(t, []string{"b"}, members)
}

func TestMissingSchema(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	_, err := g.Update(background)
	require.ErrorIs(t, err, rrwd.ErrNotMigrated)
	_, err = g.GetSameCluster(background, "a", 5)
	require.ErrorIs(t, err, rrwd.ErrNotMigrated)
	require.ErrorIs(t, g.AddVertex(background, "a"), rrwd.ErrNotMigrated)
}

func TestFailedMigrationLeavesNothingToRepair(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	g.exec("CREATE SCHEMA " + g.Schema() + "; CREATE TABLE rrwd.clusters AS SELECT 1 AS mine")
	err := g.CreateDatabaseTables(background)
	require.ErrorContains(t, err, `"clusters" already exists`)
	assert.Less(t, len(err.Error()), 300)
	assert.Equal(t, []string{"clusters"}, column[string](g, "SELECT tablename::text FROM pg_tables WHERE schemaname = $1", g.Schema()))

	g.exec("ALTER TABLE rrwd.clusters RENAME TO my_clusters")
	require.NoError(t, g.CreateDatabaseTables(background))
}

func TestSchemaNameStaysAName(t *testing.T) {
	t.Parallel()
	name := pgtest.Schema(t) + `"; $$ $_$ --'É`
	g := graph{t: t}.with(rrwd.Options{Schema: name})
	g.create()
	defer g.exec("DROP SCHEMA " + pgx.Identifier{name}.Sanitize() + " CASCADE")
	g.apply("a-b:1 b-c:2")
	g.requireModel(modelOf(defaults, parseEdges("a-b:1 b-c:2")))

	graphs, err := g.Graphs(background)
	require.NoError(t, err)
	assert.Contains(t, graphs, name)
	_, err = g.Graph(strings.Repeat("x", 64))
	require.ErrorIs(t, err, rrwd.ErrInvalid)
}

func TestBigintKeys(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`SELECT rrwd.add_edge(1, 9007199254740993, 1), rrwd.increment_edge(1, -7, 1), rrwd.add_vertex(5), rrwd.remove_vertex(5),
		rrwd.update_edge('1', '007', 1), rrwd.update_edge('1', 'tent', 1), rrwd.update_edge('1', '9999999999999999999', 1)`)
	g.update()
	assert.ElementsMatch(t, []int64{9007199254740993, -7}, column[int64](g, "SELECT member FROM rrwd.same_cluster(1)"))
	assert.Len(t, column[string](g, "SELECT member FROM rrwd.same_cluster('1')"), 5)
	assert.Equal(t, []string{`"default"`}, column[string](g, "SELECT DISTINCT pg_collation_for(member) FROM rrwd.same_cluster('1')"))
	assert.Equal(t, 5, value[int](g, `SELECT count(*) FROM rrwd.same_cluster('1' COLLATE "POSIX", 0)`))
	require.ErrorContains(t, g.try("SELECT * FROM rrwd.same_cluster(1, 11)"), "min_level must be 0 to 10")
}

func TestRenamedSchemaIsRefused(t *testing.T) {
	t.Parallel()
	g, name := newGraph(t), pgtest.Schema(t)
	g.exec("ALTER SCHEMA " + g.Schema() + " RENAME TO " + name)
	_, err := g.with(rrwd.Options{Schema: name}).Update(background)
	require.ErrorContains(t, err, "rename it back")
}

func TestAnyModeAndDefaultsOfThePool(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "it sets the default isolation")
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol, pgx.QueryExecModeCacheDescribe} {
		config := sharedPool().Config()
		config.ConnConfig.DefaultQueryExecMode = mode
		config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "SET default_transaction_isolation = serializable")
			return err
		}
		pool, err := pgxpool.NewWithConfig(background, config)
		require.NoError(t, err)
		t.Cleanup(pool.Close)
		c, err := rrwd.New(pool, rrwd.Options{Schema: pgtest.Schema(t)})
		require.NoError(t, err)
		g := graph{c, t}
		g.create()
		g.configure(defaults)
		g.loadBaskets([]rrwd.Basket{{ID: "1", Items: []string{"a", "b"}}}, rrwd.ImportOptions{})
		require.NoError(t, c.AddBasket(background, rrwd.Basket{ID: "2", Items: []string{"b", "c"}, Weight: 2}))
		require.NoError(t, c.RemoveBasket(background, "1"))
		g.update()
		g.requireModel(modelOf(defaults, parseEdges("b-c:2")))
	}
}

// Statistics that call the tables empty must not make an update read them whole.
func TestStaleStatisticsDoNoHarm(t *testing.T) {
	pgtest.SkipIfDistributed(t, "it reads plans under settings that only the store passes on to workers")
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	g.exec("ANALYZE rrwd.packed_edges")
	queries := rrwdsql.Bind[struct{ Tune, RowsAt, DeleteRows rrwdsql.Query }]()
	require.NoError(t, pgx.BeginFunc(background, sharedPool(), func(tx pgx.Tx) error {
		_, err := tx.Exec(background, string(queries.Tune))
		require.NoError(t, err)
		for name, query := range map[string]rrwdsql.Query{"rows_at": queries.RowsAt, "delete_rows": queries.DeleteRows} {
			query := strings.NewReplacer("$1", "'{1,2}'", "$2", "'{0,0}'").Replace(query.On("packed_edges").In(g.Schema()))
			var plan string
			require.NoError(t, tx.QueryRow(background, "EXPLAIN (FORMAT yaml) "+query).Scan(&plan))
			assert.Contains(t, plan, "Index Cond", name)
			assert.NotContains(t, plan, "Join Filter", name)
		}
		return nil
	}))
}
