package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestOverloadsTakeBareArguments(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	db := stdlib.OpenDBFromPool(sharedPool())
	defer db.Close()
	arguments := map[string][]any{
		"add_vertex": {"a"}, "remove_vertex": {"a"}, "remove_edge": {"a", "b"}, "remove_basket": {"1"}, "remove_author": {"a"},
		"add_edge": {"a", "b", 0.5}, "update_edge": {"a", "b", 0.5}, "increment_edge": {"a", "b", 0.5},
		"add_basket": {"1", []string{"a", "b"}}, "add_message": {"a", "flood", "now", "1"},
		"same_cluster": {"a", 5}, "related": {"a", 5}, "related_to_all": {[]string{"a", "b"}, 5},
		"remove_message": {"a", "1"}, "mute_author": {"a"}, "unmute_author": {"a"},
		"set_label": {"a", "A"}, "recommend": {[]string{"a", "b"}, 5, []float64{1, 2}, []string{"c"}, []string{"d"}},
	}
	for _, name := range column[string](g, `SELECT proname::text FROM pg_proc
		WHERE pronamespace = $1::text::regnamespace AND obj_description(oid, 'pg_proc') IS NOT NULL
		GROUP BY 1 HAVING count(*) > 1`, g.Schema()) {
		require.Contains(t, arguments, name)
		var literals, parameters []string
		var texts []any
		for i, argument := range arguments[name] {
			text := strings.NewReplacer("[", "{", " ", ",", "]", "}").Replace(fmt.Sprint(argument))
			literals, parameters, texts = append(literals, "'"+text+"'"), append(parameters, fmt.Sprint("$", i+1)), append(texts, text)
		}
		call := func(list []string) string { return "SELECT rrwd." + name + "(" + strings.Join(list, ", ") + ")" }
		assert.NoError(t, g.try(call(literals)), name)
		for _, values := range [][]any{texts, arguments[name]} {
			assert.NoError(t, g.try(call(parameters), values...), "%s%#v", name, values)
			_, err := db.ExecContext(background, g.qualify(call(parameters)), values...)
			assert.NoError(t, err, "%s%#v through database/sql", name, values)
		}
	}
}

func TestBareCartHasTextKeys(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply(`17-5:1 42-tent:2 a,"b-NULL:1`)
	const query = "SELECT member FROM rrwd.related_to_all(%s)"
	assert.ElementsMatch(t, []string{"5", "tent"}, column[string](g, fmt.Sprintf(query, "'{17,42}'")))
	assert.Equal(t, []string{"NULL"}, column[string](g, fmt.Sprintf(query, "$1, $2"), []string{`a,"b`}, 1))
	assert.Equal(t, []string{`a,"b`}, column[string](g, fmt.Sprintf(query, "vertices => $1"), []string{"NULL"}))
	assert.Equal(t, []string{"5"}, column[string](g, fmt.Sprintf(query, "$1"), []int64{17}))
	assert.Empty(t, column[string](g, fmt.Sprintf(query, "NULL")))
	assert.Equal(t, []string{"bigint"}, column[string](g, "SELECT pg_typeof(member)::text FROM rrwd.related_to_all(ARRAY[17, 42])"))
}

func TestMigrationKeepsUsersViewsAndGrants(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	ownerRole, owner := g.newRole("_owner")
	readerRole, reader := g.newRole("_reader")
	g.exec("ALTER DEFAULT PRIVILEGES FOR ROLE " + ownerRole + " REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
	g.exec("CREATE SCHEMA " + g.Schema() + " AUTHORIZATION " + ownerRole)
	release := strings.NewReplacer("CREATE SCHEMA "+fixtureSchema+";", "", fixtureSchema, g.Schema()).
		Replace(readFixture(t, "testdata/fixtures/1e48844/baskets.sql.gz"))
	g.exec("SET LOCAL ROLE " + ownerRole + "; SET LOCAL search_path = ''; SET LOCAL check_function_bodies = off;" + release)
	g.exec(fmt.Sprintf(`CREATE VIEW rrwd.mine AS SELECT a.member FROM rrwd.related_to_all(ARRAY[1]) AS a, rrwd.related_to_all(ARRAY['1'], 1);
		GRANT USAGE ON SCHEMA %[1]s TO %[2]s;
		GRANT SELECT ON ALL TABLES IN SCHEMA %[1]s TO %[2]s;
		GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA %[1]s TO %[2]s`, g.Schema(), readerRole))

	require.NoError(t, owner.CreateDatabaseTables(background))
	assert.NotEmpty(t, column[int64](g, "TABLE rrwd.mine"))
	g.exec("SET LOCAL ROLE " + readerRole + "; SELECT rrwd.related_to_all('{1,2}')")
	assert.NotEmpty(t, reader.clusters())
}
