package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// childVar makes the test binary a command that creates the server in the
// folder that the variable names, and prints the DSN.
const childVar = "EMBEDDED_TEST_CHILD_DATA_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childVar); dir != "" {
		dsn, err := serverIn(dir).Create(context.Background())
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Print(dsn)
		return
	}
	m.Run()
}

func serverIn(dir string) Server {
	return Server{DataDir: dir, BinDir: os.Getenv("RRWD_PG_BIN"), Throwaway: true}
}

// reachableTempDir is t.TempDir, except that the server's account can enter it.
func reachableTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "rrwd-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	return dir
}

// newServer names a server that does not exist yet and is stopped when the test ends.
func newServer(t testing.TB, folder string) Server {
	t.Helper()
	s := serverIn(filepath.Join(reachableTempDir(t), folder))
	t.Cleanup(func() {
		if db, err := s.open(); !errors.Is(err, ErrNotCreated) && assert.NoError(t, err) {
			assert.NoError(t, s.Stop(context.Background()))
			assert.NoError(t, os.RemoveAll(db.socket.dir))
		}
	})
	return s
}

func create(t testing.TB, s Server) (dsn string, db database) {
	t.Helper()
	dsn, err := s.Create(t.Context())
	require.NoError(t, err)
	db, err = s.open()
	require.NoError(t, err)
	return dsn, db
}

// query runs statements and returns the first value that the last one gives, if any.
func query(t *testing.T, dsn, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), dsn)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	require.NoError(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

// fakeBinaries makes a folder of programs that report a version and otherwise run script.
func fakeBinaries(t *testing.T, dir, version, script string) string {
	t.Helper()
	require.NoError(t, makeReachableDirs(dir))
	text := fmt.Sprintf("#!/bin/sh\n[ \"$1\" != --version ] || exec echo 'postgres (PostgreSQL) %s'\n%s\n", version, script)
	for _, program := range []string{"postgres", "initdb", "pg_ctl", "psql"} {
		path := filepath.Join(dir, program)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
		require.NoError(t, os.Chmod(path, 0o755))
	}
	return dir
}
