package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
	"github.com/rrwd/rrwd/migrations"
	"github.com/rrwd/rrwd/rrw"
)

// releasedGraph restores a fixture of the first release, and does not migrate it.
func releasedGraph(t *testing.T, sample string) graph {
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	g.restore("testdata/fixtures/1e48844/" + sample + ".sql.gz")
	return g
}

// forEachReleasedFixture runs a subtest on each fixture of each release, before it is migrated.
func forEachReleasedFixture(t *testing.T, test func(*testing.T, graph)) {
	files, err := filepath.Glob("testdata/fixtures/*/*.sql.gz")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		if release := filepath.Base(filepath.Dir(file)); release != "unreleased" {
			t.Run(release+"/"+filepath.Base(file), func(t *testing.T) {
				g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
				g.restore(file)
				test(t, g)
			})
		}
	}
}

// definitions describes each function, view, column, constraint, trigger and type, without the schema's name.
func (g graph) definitions() []string {
	return column[string](g, `
		WITH relations AS (SELECT * FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relkind IN ('r', 'v'))
		SELECT replace(definition, $1, '') FROM (
			SELECT concat(pg_get_functiondef(oid), obj_description(oid, 'pg_proc')) FROM pg_proc WHERE pronamespace = $1::text::regnamespace
			UNION ALL
			SELECT concat(relname, pg_get_viewdef(oid), obj_description(oid, 'pg_class')) FROM relations
			UNION ALL
			SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid))
			FROM relations JOIN pg_attribute ON attrelid = relations.oid AND attnum > 0 AND NOT attisdropped
			LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
			UNION ALL
			SELECT concat_ws(' ', relname, pg_get_constraintdef(c.oid)) FROM relations JOIN pg_constraint AS c ON conrelid = relations.oid
			UNION ALL
			SELECT pg_get_triggerdef(t.oid) FROM relations JOIN pg_trigger AS t ON tgrelid = relations.oid AND NOT tgisinternal
			UNION ALL
			SELECT typname::text FROM pg_type WHERE typnamespace = $1::text::regnamespace AND typtype IN ('e', 'd')
		) AS found (definition) ORDER BY 1`, g.Schema())
}

func TestChangedAPIIsAppliedWithoutANumberedMigration(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	current := g.definitions()
	g.exec("CREATE OR REPLACE FUNCTION rrwd.key_as_bigint(key text) RETURNS bigint LANGUAGE sql RETURN 0")
	require.NoError(t, g.CreateDatabaseTables(background))
	assert.Zero(t, value[int](g, "SELECT rrwd.key_as_bigint('7')"), "with the same hash, nothing is applied")

	g.exec("UPDATE rrwd.state SET api_hash = 'earlier'")
	require.NoError(t, g.CreateDatabaseTables(background))
	assert.Equal(t, current, g.definitions())
	assert.Equal(t, migrations.APIHash, value[string](g, "SELECT api_hash FROM rrwd.state"))
}

func TestAPIDefinesEveryFunctionAndView(t *testing.T) {
	t.Parallel()
	g, api := newGraph(t), migrations.API("rrwd")
	for _, beginning := range column[string](g, `
		SELECT format('FUNCTION %s(', proname) FROM pg_proc WHERE pronamespace = $1::text::regnamespace AND proname NOT IN ('int8_at', 'search_words')
		UNION SELECT format('VIEW %s AS', viewname) FROM pg_views WHERE schemaname = $1`, g.Schema()) {
		assert.Positive(t, strings.Count(api, "CREATE OR REPLACE "+beginning), beginning)
	}
}

// Only the version tells a program that a schema is newer than itself. If two releases had one version
// and different APIs, the older would put its own back.
func TestAPIChangesAfterAReleaseOnlyWithANewVersion(t *testing.T) {
	t.Parallel()
	forEachReleasedFixture(t, func(t *testing.T, g graph) {
		if value[int](g, "SELECT version FROM rrwd.rrwd_version") == migrations.Latest {
			assert.Equal(t, migrations.APIHash, value[string](g, "SELECT api_hash FROM rrwd.state"),
				"migrations/api has changed since this release; add a numbered migration, even an empty one")
		}
	})
}

func TestMigratedSchemaEqualsANewOne(t *testing.T) {
	t.Parallel()
	pgtest.SkipIfDistributed(t, "distributing sets options on functions")
	want := newGraph(t).definitions()
	forEachReleasedFixture(t, func(t *testing.T, g graph) {
		require.NoError(t, g.CreateDatabaseTables(background))
		g.exec("SELECT rrwd.follow_end(); DROP TABLE IF EXISTS rrwd.answers, rrwd.t")
		assert.ElementsMatch(t, want, g.definitions())
	})
}

func TestUsersObjectsAndGrantsSurviveMigration(t *testing.T) {
	t.Parallel()
	g := releasedGraph(t, "edges")
	role, _ := g.newRole("_user")
	g.exec(`CREATE VIEW rrwd.mine AS
			SELECT key, r.member, c.level, queued FROM rrwd.status, rrwd.vertices, rrwd.related(key) AS r, rrwd.same_cluster(key) AS c;
		CREATE FUNCTION rrwd.link(a text, b text) RETURNS void LANGUAGE sql RETURN rrwd.update_edge(a, b, 1);
		CREATE TABLE rrwd.archive (LIKE rrwd.rejected);
		REVOKE EXECUTE ON FUNCTION rrwd.remove_vertex(text) FROM PUBLIC;
		GRANT USAGE ON SCHEMA ` + g.Schema() + " TO " + role + "; GRANT SELECT ON rrwd.status TO " + role)
	rows := value[int](g, "SELECT count(*) FROM rrwd.mine")
	require.Positive(t, rows)

	require.NoError(t, g.CreateDatabaseTables(background))
	assert.Equal(t, rows, value[int](g, "SELECT count(*) FROM rrwd.mine"))
	g.exec("SELECT rrwd.link('x', 'y')")
	assert.True(t, value[bool](g, "SELECT has_table_privilege($1, 'rrwd.status', 'SELECT')", role))
	assert.False(t, value[bool](g, "SELECT has_function_privilege($1, 'rrwd.remove_vertex(text)', 'EXECUTE')", role))
}

func TestViewOfTheOpColumnIsNamedWhenItStopsAMigration(t *testing.T) {
	t.Parallel()
	g := releasedGraph(t, "edges")
	g.exec("CREATE VIEW rrwd.my_rejects AS SELECT op FROM rrwd.rejected")
	require.ErrorContains(t, g.CreateDatabaseTables(background), "my_rejects depends on column")
	g.exec("DROP VIEW rrwd.my_rejects")
	require.NoError(t, g.CreateDatabaseTables(background))
}

func TestMigratedFollowerStillRefusesChangesButNotMessages(t *testing.T) {
	t.Parallel()
	g := releasedGraph(t, "followed")
	require.NoError(t, g.CreateDatabaseTables(background))
	require.ErrorContains(t, g.AddVertex(background, "a"), "follows a table")
	g.exec("SELECT rrwd.add_message('ana', 'river flood')")
	assert.Contains(t, value[string](g,
		"SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = 'rrwd.delta'::regclass AND tgname = 'follow_refuse'"), "change_kind")
}

func TestUnknownOpIsRefused(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	require.ErrorContains(t, g.try("INSERT INTO rrwd.delta (op, source, target) VALUES ('set_egde', 'a', 'b')"), "unknown op 'set_egde'")
	require.ErrorContains(t, g.try("INSERT INTO rrwd.delta (op, source) VALUES ('', 'a')"), "unknown op ''")
	assert.Zero(t, g.status().Queued)
}

func TestLevelsInSQLEqualThoseInGo(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	for size := 1; size <= 100; size++ {
		path, want := make(rrw.Path, size), make([]int, size)
		for position := range path {
			want[position] = path.Level(position)
		}
		require.Equal(t, want, column[int](g, "SELECT rrwd.path_level(generate_series(1, $1::integer), $1)", size))
	}
}
