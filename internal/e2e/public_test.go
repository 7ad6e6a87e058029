package e2e_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("update", false, "write the pinned public SQL, and the unreleased fixtures, anew")

// describePublicSQL describes whatever has a COMMENT, which is what makes a name public.
const describePublicSQL = `
SELECT text FROM (
    SELECT format(E'%s %s\n    -- %s\n%s', CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, relname, obj_description(oid, 'pg_class'), (
        SELECT string_agg(format(E'    %s %s\n', attname, format_type(atttypid, atttypmod)), '' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
    ))
    FROM pg_class WHERE relnamespace = $1::text::regnamespace AND obj_description(oid, 'pg_class') IS NOT NULL
    UNION ALL
    SELECT format(E'FUNCTION %s(%s)\n    -- %s\n    RETURNS %s %s%s\n',
        proname, pg_get_function_arguments(oid), obj_description(oid, 'pg_proc'), pg_get_function_result(oid),
        CASE provolatile WHEN 'v' THEN 'VOLATILE' WHEN 's' THEN 'STABLE' ELSE 'IMMUTABLE' END, CASE WHEN prosecdef THEN ' SECURITY DEFINER' END)
    FROM pg_proc WHERE pronamespace = $1::text::regnamespace AND obj_description(oid, 'pg_proc') IS NOT NULL
) AS public (text) ORDER BY text COLLATE "C"`

// Users' programs depend on these names and columns. A release may add to them, and no more.
func TestPublicSQLIsPinned(t *testing.T) {
	t.Parallel()
	const file = "testdata/public_sql.txt"
	g := newGraph(t)
	found := strings.ReplaceAll(strings.Join(column[string](g, describePublicSQL, g.Schema()), "\n"), g.Schema()+".", "")
	if *rewrite {
		require.NoError(t, os.WriteFile(file, []byte(found), 0o644))
	}
	pinned, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, string(pinned), found, "if this only adds, see docs/release.md")
}
