package e2e_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// oddSettings each change how values are read or written, or which function a name means.
var oddSettings = []string{
	"client_encoding = LATIN1", "standard_conforming_strings = off", "backslash_quote = off", "DateStyle = 'SQL, DMY'",
	"IntervalStyle = sql_standard", "TimeZone = 'Asia/Kathmandu'", "extra_float_digits = -10", "bytea_output = escape",
	"array_nulls = off", "quote_all_identifiers = on", "transform_null_equals = on", "search_path = public, pg_catalog",
	"default_transaction_isolation = serializable", "plpgsql.extra_errors = 'all'",
}

var oddEdges = []rrwd.Edge{
	{Source: "café", Target: "東京", Weight: 1.0 / 3}, {Source: `a\'b`, Target: "café", Weight: 0.1 + 0.2}, {Source: "NULL", Target: "東京", Weight: 7},
}

func openPool(t *testing.T, dsn string) *pgxpool.Pool {
	pool, err := pgxpool.New(background, dsn)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func graphOn(t *testing.T, pool *pgxpool.Pool, schema string) graph {
	c, err := rrwd.New(pool, rrwd.Options{Schema: schema})
	require.NoError(t, err)
	require.NoError(t, c.CreateDatabaseTables(background))
	return graph{c, t}
}

// inEveryWay runs a test on each kind of pool for a database.
func inEveryWay(t *testing.T, dsn string, test func(t *testing.T, pool *pgxpool.Pool, name string)) {
	connect := func(t *testing.T, dsn string) *pgxpool.Pool {
		pool, err := rrwd.Connect(background, dsn)
		require.NoError(t, err)
		t.Cleanup(pool.Close)
		return pool
	}
	for name, open := range map[string]func(*testing.T) *pgxpool.Pool{
		"direct": func(t *testing.T) *pgxpool.Pool { return connect(t, dsn) },
		"pooler": func(t *testing.T) *pgxpool.Pool { return connect(t, pgtest.PoolerFor(t, dsn)) },
		"own":    func(t *testing.T) *pgxpool.Pool { return openPool(t, dsn) },
		"text": func(t *testing.T) *pgxpool.Pool {
			return openPool(t, dsn+" default_query_exec_mode=simple_protocol")
		},
		"own behind pooler": func(t *testing.T) *pgxpool.Pool {
			return openPool(t, pgtest.PoolerFor(t, dsn)+" default_query_exec_mode=exec")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t), name)
		})
	}
}

// everyKindOfAnswer writes in each way, and returns what is then read, as it would be printed.
func everyKindOfAnswer(g graph) string {
	g.sampleSettings("clock=events", "active_for=3h")
	g.load(oddEdges[:1], rrwd.ImportOptions{})
	require.NoError(g.t, g.UpdateEdges(background, slices.Values(oddEdges[1:2])))
	require.NoError(g.t, g.UpdateEdge(background, oddEdges[2].Source, oddEdges[2].Target, oddEdges[2].Weight))
	g.post(slices.Concat(said(0, "zoë: crème brûlée", "josé: crème brûlée"), said(150, "zoë: crème brûlée"))...)
	g.verify()
	must := func(answer any, err error) any {
		require.NoError(g.t, err)
		return answer
	}
	printed, err := json.Marshal([]any{
		g.edges(), g.walks(), g.clusters(), g.status().NewestEvent,
		must(g.RelatedToAll(background, []string{"café", "NULL"}, 5)),
		must(g.FirstVertices(background, "東", 5)),
		must(g.LargestCommunities(background, 0)),
		must(g.CrowdLife(background, 1)),
		must(g.CrowdTimeline(background, time.Time{}, 24*time.Hour, 5)),
	})
	require.NoError(g.t, err)
	return string(printed)
}

func TestServerSettingsChangeNoResult(t *testing.T) {
	t.Parallel()
	dsn := pgtest.Database(t, oddSettings...)
	plain := openPool(t, dsn+" client_encoding=UTF8")
	_, err := plain.Exec(background, `
		CREATE FUNCTION public.starts_with(text, text) RETURNS boolean LANGUAGE sql RETURN false;
		CREATE FUNCTION public.int8send(bigint) RETURNS bytea LANGUAGE sql RETURN NULL::bytea`)
	require.NoError(t, err)
	want := everyKindOfAnswer(newGraph(t))

	inEveryWay(t, dsn, func(t *testing.T, pool *pgxpool.Pool, name string) {
		const settings = "SELECT array_agg(setting ORDER BY name)::text FROM pg_settings WHERE name NOT LIKE '%.%'"
		var before, after string
		require.NoError(t, pool.QueryRow(background, settings, pgx.QueryExecModeExec).Scan(&before))
		g := graphOn(t, pool, name+" é")
		assert.JSONEq(t, want, everyKindOfAnswer(g))
		assert.Equal(t, g.edges(), graphOn(t, plain, g.Schema()).edges(), "an error in writing may hide one in reading")
		require.NoError(t, pool.QueryRow(background, settings, pgx.QueryExecModeExec).Scan(&after))
		assert.Equal(t, before, after, "the application's settings stay")
	})
}

func TestCallersTransactionKeepsItsEncoding(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "it opens pools of its own")
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		g, config := newGraph(t), pgtest.PoolConfig()
		config.ConnConfig.DefaultQueryExecMode = mode
		conn, err := pgx.ConnectConfig(background, config.ConnConfig)
		require.NoError(t, err)
		within := func(work func(*rrwd.Session)) {
			require.NoError(t, pgx.BeginFunc(background, conn, func(tx pgx.Tx) error {
				_, err := tx.Exec(background, "SET LOCAL client_encoding = LATIN1; SET LOCAL extra_float_digits = -10; SET LOCAL DateStyle = German")
				work(g.WithTx(tx))
				assert.Equal(t, "LATIN1", conn.PgConn().ParameterStatus("client_encoding"))
				return err
			}))
		}
		within(func(s *rrwd.Session) {
			require.NoError(t, s.UpdateEdge(background, oddEdges[0].Source, oddEdges[0].Target, oddEdges[0].Weight))
			require.NoError(t, s.UpdateEdges(background, slices.Values(oddEdges[1:])))
		})
		g.update()
		g.requireModel(modelOf(defaults, oddEdges))
		within(func(s *rrwd.Session) {
			assert.Equal(t, g.edges(), collect(t, s.Edges(background), byEnds))
			status, err := s.Status(background)
			require.NoError(t, err)
			assert.Equal(t, g.status(), status)
		})
		require.NoError(t, conn.Close(background))
	}
}

func TestServerTimeoutsCutNothingShort(t *testing.T) {
	t.Parallel()
	const timeout = 400 * time.Millisecond
	limit := " = '" + timeout.String() + "'"
	dsn := pgtest.Database(t, "statement_timeout"+limit, "lock_timeout"+limit, "idle_in_transaction_session_timeout"+limit)
	patient := dsn + " statement_timeout=0 lock_timeout=0 idle_in_transaction_session_timeout=0"

	inEveryWay(t, dsn, func(t *testing.T, pool *pgxpool.Pool, name string) {
		g := graphOn(t, pool, name)
		g.apply("a-b:1")
		blocker, err := openPool(t, patient).Begin(background)
		require.NoError(t, err)
		defer blocker.Rollback(background)
		_, err = blocker.Exec(background, g.qualify("LOCK rrwd.rrwd_version, rrwd.delta, rrwd.vertex_keys"))
		require.NoError(t, err)

		var waiting errgroup.Group
		waiting.Go(func() error { return g.CreateDatabaseTables(background) })
		waiting.Go(func() error { return g.AddVertex(background, "c") })
		waiting.Go(func() error {
			_, err := g.Update(background)
			return err
		})
		waiting.Go(func() (failed error) {
			for _, err := range g.Clusters(background) {
				failed = cmp.Or(failed, err)
			}
			return failed
		})
		time.Sleep(timeout * 3 / 2)
		require.NoError(t, blocker.Rollback(background))
		require.NoError(t, waiting.Wait())
	})
}

// A standby refuses writes in the same way as a read-only transaction.
func TestStaleCommunitiesAreReadWhereNothingMayBeWritten(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	role, reader := g.newRole("_reader")
	g.exec("GRANT USAGE ON SCHEMA " + g.Schema() + " TO " + role + "; GRANT SELECT ON ALL TABLES IN SCHEMA " + g.Schema() + " TO " + role)
	config := pgtest.PoolConfig()
	config.ConnConfig.RuntimeParams["default_transaction_read_only"] = "on"
	pool, err := pgxpool.NewWithConfig(background, config)
	require.NoError(t, err)
	defer pool.Close()
	standby := graphOn(t, pool, g.Schema())

	g.apply("a-b:1")
	_, err = standby.UpdateCommunities(background, rrwd.PassIfStale)
	require.ErrorIs(t, err, rrwd.ErrNoCommunities)
	_, err = g.UpdateCommunities(background, rrwd.PassIfStale)
	require.NoError(t, err)
	g.apply("c-d:1")
	for _, onlyReads := range []graph{standby, reader} {
		status, err := onlyReads.UpdateCommunities(background, rrwd.PassIfStale)
		require.NoError(t, err)
		assert.True(t, status.Stale)
	}
	_, err = standby.UpdateCommunities(background, rrwd.PassNow)
	require.ErrorIs(t, err, rrwd.ErrReadOnly)
	require.ErrorIs(t, standby.AddVertex(background, "e"), rrwd.ErrReadOnly)
}
