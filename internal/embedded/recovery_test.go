package embedded

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStartAfterACrashKeepsCommits(t *testing.T) {
	s := newServer(t, "data")
	dsn, db := create(t, s)
	query(t, dsn, "CREATE TABLE kept AS SELECT 1")
	require.NoError(t, syscall.Kill(db.readPIDFile().pid, syscall.SIGKILL))
	require.Eventually(t, func() bool { return !db.isReady(t.Context()) }, time.Minute, pollInterval)

	// PostgreSQL refuses to start until the last backend has noticed.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := s.Start(t.Context())
		assert.NoError(c, err)
	}, time.Minute, pollInterval)
	assert.Equal(t, "1", query(t, dsn, "TABLE kept"))
}

func TestSurvivingBackendBlocksASecondServer(t *testing.T) {
	s := newServer(t, "data")
	dsn, db := create(t, s)
	conn, err := pgx.Connect(t.Context(), dsn)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	backend := int(conn.PgConn().PID())
	require.NoError(t, syscall.Kill(backend, syscall.SIGSTOP))
	postmaster := db.readPIDFile().pid
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGKILL))
	assert.NoError(t, db.waitWhile(t.Context(), func(ctx context.Context) bool { return isPostgres(ctx, postmaster) }))

	_, err = s.Start(t.Context())
	assert.ErrorContains(t, err, "pre-existing shared memory block")

	require.NoError(t, syscall.Kill(backend, syscall.SIGKILL))
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := s.Start(t.Context())
		assert.NoError(c, err)
	}, time.Minute, pollInterval)
}

func TestStalePIDFile(t *testing.T) {
	s := newServer(t, "data")
	dsn, db := create(t, s)
	bystander := db.owner.command(t.Context(), "sleep", "600")
	require.NoError(t, bystander.Start())
	t.Cleanup(func() { assert.EqualError(t, bystander.Wait(), "signal: terminated") })

	for name, text := range map[string]string{
		"empty":      "",
		"pid reused": fmt.Sprintf("%d\n%s\n0\n5432\n%s\n\n0 0\nready   \n", bystander.Process.Pid, db.path(""), db.socket.dir),
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, s.Stop(t.Context()))
			for _, path := range []string{db.path(pidFileName), db.socket.path() + ".lock"} {
				require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
				require.NoError(t, db.owner.chown(path))
			}
			status, err := s.Status(t.Context())
			require.NoError(t, err)
			assert.False(t, status.Running)
			require.NoError(t, s.Stop(t.Context()))

			_, err = s.Start(t.Context())
			require.NoError(t, err)
			assert.Equal(t, "1", query(t, dsn, "SELECT 1"))
		})
	}
}

func TestCopyOfARunningDatabaseIsNotTheOriginal(t *testing.T) {
	original := newServer(t, "data")
	_, db := create(t, original)
	duplicate := serverIn(filepath.Join(reachableTempDir(t), "copy"))
	require.NoError(t, makeReachableDirs(filepath.Join(duplicate.DataDir, pgdataName)))
	require.NoError(t, exec.CommandContext(t.Context(), "cp", db.path("PG_VERSION"), db.path(pidFileName),
		filepath.Join(duplicate.DataDir, pgdataName)).Run())

	status, err := duplicate.Status(t.Context())
	require.NoError(t, err)
	assert.False(t, status.Running)
	assert.ErrorContains(t, duplicate.Stop(t.Context()), "does not answer")
	assert.True(t, db.isReady(t.Context()))
}

func TestStartWaitsOutAShutdown(t *testing.T) {
	s := newServer(t, "data")
	dsn, db := create(t, s)
	conn, err := pgx.Connect(t.Context(), dsn)
	require.NoError(t, err)
	// A smart shutdown lasts as long as the last session.
	require.NoError(t, syscall.Kill(db.readPIDFile().pid, syscall.SIGTERM))
	require.Eventually(t, func() bool { return db.isInTransition(t.Context()) }, time.Minute, pollInterval)

	s.Log = func(string) { assert.NoError(t, conn.Close(t.Context())) }
	_, err = s.Start(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "1", query(t, dsn, "SELECT 1"))
}

func TestInterruptedInitdb(t *testing.T) {
	s := newServer(t, "data")
	drafts := filepath.Join(s.DataDir, draftPrefix+"*")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if begun, _ := filepath.Glob(filepath.Join(drafts, "PG_VERSION")); begun != nil {
				cancel()
			}
		}
	}()
	_, err := s.Create(ctx)
	require.ErrorIs(t, err, context.Canceled)
	_, err = s.Start(t.Context())
	require.ErrorIs(t, err, ErrNotCreated)

	// SIGKILL would also have left the draft.
	require.NoError(t, os.MkdirAll(filepath.Join(s.DataDir, draftPrefix+"1", "base"), 0o700))
	dsn, _ := create(t, s)
	assert.Equal(t, "1", query(t, dsn, "SELECT 1"))
	left, err := filepath.Glob(drafts)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestFailedStartQuotesTheLog(t *testing.T) {
	s := newServer(t, "data")
	_, db := create(t, s)
	require.NoError(t, s.Stop(t.Context()))
	require.NoError(t, appendSettings(db.path(""), "no_such_setting = 1\n"))
	_, err := s.Start(t.Context())
	require.ErrorContains(t, err, "no_such_setting")
	assert.NotContains(t, err.Error(), "ready to accept", "only this start's lines belong")
}
