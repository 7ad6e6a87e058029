package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

const (
	toggleTriggers = "ALTER TABLE rrwd.t DISABLE TRIGGER ALL; ALTER TABLE rrwd.t ENABLE TRIGGER ALL"
	replicated     = "SET LOCAL session_replication_role = replica; "
)

func TestReplicatedWritesAreSeenAfterEnablingTriggers(t *testing.T) {
	t.Parallel()
	for _, shape := range []string{"", "PARTITION BY LIST (k); CREATE TABLE rrwd.rest PARTITION OF rrwd.t DEFAULT"} {
		g := newGraph(t)
		g.exec("CREATE TABLE rrwd.t (k int, item text)" + shape)
		g.follow(orderLines)
		g.exec(toggleTriggers)
		g.update()
		g.exec(replicated + "INSERT INTO rrwd.t VALUES (1, 'a'), (1, 'b')")
		g.updateTo("a-b:1")
		g.exec(replicated + "INSERT INTO rrwd.t VALUES (2, 'a'), (2, 'b')")
		assert.False(t, g.updateTo("a-b:2").Loaded)
	}
}

func TestSwappedTableStopsUpdatesUntilItIsFollowed(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	g.follow(orderLines)
	cursor := g.status().UpdateID
	g.exec("CREATE TABLE rrwd.copy AS TABLE rrwd.t; ALTER TABLE rrwd.t RENAME TO old")
	g.updateTo("a-b:1")
	g.exec("ALTER TABLE rrwd.copy RENAME TO t; INSERT INTO rrwd.t VALUES (1, 'c')")
	_, err := g.Update(background)
	require.ErrorIs(t, err, rrwd.ErrFollowBroken)
	v, err := g.Verify(background)
	require.NoError(t, err)
	require.Len(t, v.Differences, 1)
	assert.Contains(t, v.Differences[0], "another table has taken the name")

	g.follow(orderLines)
	g.updateTo("a-b:1 a-c:1 b-c:1")
	assert.Positive(t, value[int](g, "SELECT count(*) FROM rrwd.changes_after($1)", cursor))
}

func TestReleasedSchemaMigratesWithoutRightsToItsTable(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	role, owner := g.newRole("_owner")
	g.restore("testdata/fixtures/1e48844/followed.sql.gz")
	for _, statement := range column[string](g, `
		SELECT format('ALTER TABLE %s OWNER TO ', oid::regclass) FROM pg_class
		WHERE relnamespace = $1::text::regnamespace AND relkind IN ('r', 'v') AND relname NOT IN ('t', 'follow_rows')
		UNION ALL SELECT format('ALTER ROUTINE %s OWNER TO ', oid::regprocedure) FROM pg_proc WHERE pronamespace = $1::text::regnamespace
		UNION ALL VALUES ('ALTER SCHEMA ' || $1 || ' OWNER TO '), ('GRANT SELECT ON rrwd.follow_rows TO ')`, g.Schema()) {
		g.exec(statement + role)
	}
	require.NoError(t, owner.CreateDatabaseTables(background))
	owner.updateTo("a-b:1 b-c:1 c-d:1")
	g.exec("DELETE FROM rrwd.t WHERE k = 3")
	assert.False(t, owner.updateTo("a-b:1 b-c:1").Loaded)
	owner.verify()

	g.exec(toggleTriggers)
	owner.update()
	g.exec(replicated + "DELETE FROM rrwd.t WHERE k = 2")
	owner.updateTo("a-b:1")
}

func TestTablesThatUpdatesEmptyHaveKeys(t *testing.T) {
	t.Parallel()
	assert.Equal(t, 2, value[int](newGraph(t), `SELECT count(*) FROM pg_class JOIN pg_index ON indrelid = oid
		WHERE oid IN ('rrwd.follow_notes'::regclass, 'rrwd.follow_skipped'::regclass) AND indisprimary AND relreplident = 'd'`))
}

func TestTriggersOnPartitionsReadNoLargeValues(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TABLE rrwd.t (begin int, item text, large text) PARTITION BY LIST (begin); ALTER TABLE rrwd.t ALTER large SET STORAGE EXTERNAL;
		CREATE TABLE rrwd.rest PARTITION OF rrwd.t DEFAULT; INSERT INTO rrwd.t VALUES (1, 'a', repeat('x', 100000)), (1, 'b', '')`)
	g.follow(rrwd.FollowedTable{Basket: "begin", Item: "item"})
	require.NoError(t, pgx.BeginFunc(background, sharedPool(), func(tx pgx.Tx) error {
		var reads [2]int
		for i, statement := range []string{"SELECT", "UPDATE rrwd.t SET item = 'c' WHERE item = 'a'"} {
			_, err := tx.Exec(background, g.qualify(statement))
			require.NoError(t, err)
			require.NoError(t, tx.QueryRow(background, g.qualify(
				"SELECT pg_stat_get_xact_blocks_fetched(reltoastrelid) FROM pg_class WHERE oid = 'rrwd.rest'::regclass")).Scan(&reads[i]))
		}
		assert.Equal(t, reads[0], reads[1])
		return nil
	}))
	g.updateTo("b-c:1")
	g.exec("ALTER TABLE rrwd.t RENAME begin TO k; ALTER TABLE rrwd.t RENAME item TO begin")
	g.exec("INSERT INTO rrwd.t VALUES (1, 'd')")
	g.updateTo("b-c:1 b-d:1 c-d:1")
}

func TestFollowedDatabaseIsDumpedWithAndWithoutTheGraph(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "pg_dump changes settings")
	g, shop := newGraph(t), pgtest.Schema(t)
	g.exec("CREATE SCHEMA " + shop + "; SET LOCAL search_path = " + shop + `;
		CREATE TABLE orders (id int PRIMARY KEY, open boolean); INSERT INTO orders VALUES (1, true);
		CREATE TABLE t (k int REFERENCES orders, item text) PARTITION BY LIST (k); CREATE TABLE rest PARTITION OF t DEFAULT`)
	_, err := g.Follow(background, rrwd.FollowedTable{
		Table: shop + ".t", Basket: "k", Item: "item", Where: "k IN (SELECT id FROM " + shop + ".orders WHERE open)",
	}, rrwd.FollowOptions{})
	require.NoError(t, err)
	whole := pgTool(t, nil, "pg_dump", "--schema", shop, "--schema", g.Schema(), "--format=custom")
	part := pgTool(t, nil, "pg_dump", "--schema", shop, "--format=custom")
	restore := func(archive []byte, args ...string) {
		g.exec("DROP SCHEMA " + shop + ", " + g.Schema() + " CASCADE")
		pgTool(t, archive, "pg_restore", append(args, "--single-transaction")...)
		g.exec("INSERT INTO " + shop + ".t VALUES (1, 'a'), (1, 'b')")
	}
	restore(whole)
	g.updateTo("a-b:1")

	list := filepath.Join(t.TempDir(), "list")
	triggers := regexp.MustCompile(`.* TRIGGER .* rrwd_[0-9a-f]{8}_.*`) // as docs/follow.md has it
	require.NoError(t, os.WriteFile(list, triggers.ReplaceAll(pgTool(t, part, "pg_restore", "--list"), nil), 0o600))
	restore(part, "--use-list", list)
}
