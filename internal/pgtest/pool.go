package pgtest

import (
	"context"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/store"
)

// PoolConfig returns the configuration of a pool for the test database, which may be behind a
// pooler. Like [DSN], it panics if no server can be had.
func PoolConfig() *pgxpool.Config { return poolConfig().Copy() }

var poolConfig = sync.OnceValue(func() *pgxpool.Config {
	pool, err := store.Connect(context.Background(), DSN())
	if err != nil {
		panic(err)
	}
	defer pool.Close()
	config := pool.Config()
	delete(config.ConnConfig.RuntimeParams, "application_name")
	return config
})

// IsPooled reports whether the test database is behind a pooler.
func IsPooled() bool {
	return poolConfig().ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement
}

// NeedsSession skips the test if the test database is behind a pooler, which would hand whatever the
// test sets on a connection to other tests.
func NeedsSession(tb testing.TB, why string) {
	tb.Helper()
	if IsPooled() {
		tb.Skip("RRWD_TEST_DSN is a pooler, and this test needs a session of its own: " + why)
	}
}
