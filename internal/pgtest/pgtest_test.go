package pgtest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// endingVar makes the test binary a child that uses the database and then ends as told.
const endingVar = "PGTEST_CHILD_ENDING"

func TestMain(m *testing.M) {
	if ending := os.Getenv(endingVar); ending != "" {
		if err := os.WriteFile(os.Getenv("PGTEST_CHILD_DSN_FILE"), []byte(pgtest.DSN()), 0o600); err != nil {
			panic(err)
		}
		if ending == "panic" {
			panic("as told")
		}
	}
	pgtest.Main(m)
}

func connect(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, err := pgx.ConnectConfig(t.Context(), pgtest.PoolConfig().ConnConfig)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, conn.Close(context.Background())) })
	return conn
}

func schemaExists(t *testing.T, conn *pgx.Conn, name string) (exists bool) {
	t.Helper()
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT to_regnamespace($1) IS NOT NULL", name).Scan(&exists))
	return exists
}

func TestSchemaIsUniqueAndDroppedWithItsTables(t *testing.T) {
	conn := connect(t)
	var name string
	t.Run("user", func(t *testing.T) {
		name = pgtest.Schema(t)
		assert.NotEqual(t, name, pgtest.Schema(t))
		_, err := conn.Exec(t.Context(), "CREATE SCHEMA "+name+" CREATE TABLE t ()")
		require.NoError(t, err)
		assert.True(t, schemaExists(t, conn, name))
	})
	assert.False(t, schemaExists(t, conn, name))
}

func TestTempSchemaIsDroppedOnRequest(t *testing.T) {
	conn := connect(t)
	name, drop := pgtest.TempSchema()
	_, err := conn.Exec(t.Context(), "CREATE SCHEMA "+name)
	require.NoError(t, err)
	drop()
	assert.False(t, schemaExists(t, conn, name))
}

// runChild returns the DSN that a child test binary used, and how it ended.
func runChild(t *testing.T, ending string, env ...string) (dsn string, exit error) {
	t.Helper()
	dsnFile := filepath.Join(t.TempDir(), "dsn")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	child.Env = append(os.Environ(), endingVar+"="+ending, "PGTEST_CHILD_DSN_FILE="+dsnFile)
	child.Env = append(child.Env, env...)
	out, exit := child.CombinedOutput()
	text, err := os.ReadFile(dsnFile)
	require.NoError(t, err, "%s", out)
	return string(text), exit
}

func TestGivenDatabaseIsUsedAndLeftRunning(t *testing.T) {
	dsn, exit := runChild(t, "exit", "RRWD_TEST_DSN="+pgtest.DSN())
	require.NoError(t, exit)
	assert.Equal(t, pgtest.DSN(), dsn)
	assert.NoError(t, connect(t).Ping(t.Context()))
}

func TestServerEndsWithTheTestBinary(t *testing.T) {
	for _, ending := range []string{"exit", "panic"} {
		t.Run(ending, func(t *testing.T) {
			dsn, exit := runChild(t, ending, "RRWD_TEST_DSN=")
			assert.Equal(t, ending == "panic", exit != nil)
			config, err := pgx.ParseConfig(dsn)
			require.NoError(t, err)
			assert.EventuallyWithT(t, func(c *assert.CollectT) {
				conn, err := pgx.ConnectConfig(t.Context(), config)
				if !assert.Error(c, err) {
					assert.NoError(c, conn.Close(t.Context()))
				}
				assert.NoDirExists(c, config.Host)
			}, time.Minute, 50*time.Millisecond)
		})
	}
}
