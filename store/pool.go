package store

import (
	"cmp"
	"context"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Connect opens a pool that is no larger than the role and the database allow.
func Connect(ctx context.Context, dsn string) (*pgxpool.Pool, error) {
	pool, err := openPool(ctx, dsn)
	if err != nil {
		return nil, err
	}
	return shrink(ctx, pool, connectionLimit(ctx, pool))
}

// ConnectPair opens two pools that divide between them what the role and the database allow. If
// that is one connection, they are the same pool.
func ConnectPair(ctx context.Context, dsn string) (smaller, larger *pgxpool.Pool, err error) {
	pool, err := openPool(ctx, dsn)
	if err != nil {
		return nil, nil, err
	}
	limit := connectionLimit(ctx, pool)
	larger, err = shrink(ctx, pool, limit-limit/2)
	if err != nil || limit == 1 {
		return larger, larger, err
	}
	config := larger.Config()
	config.MaxConns = min(config.MaxConns, limit/2)
	if smaller, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		larger.Close()
		return nil, nil, err
	}
	return smaller, larger, nil
}

// connectionLimit returns the most connections that the role and the database allow. It assumes that there
// is no limit if the role cannot read the catalog.
func connectionLimit(ctx context.Context, pool *pgxpool.Pool) int32 {
	const query = `
		SELECT least(nullif(rolconnlimit, -1), nullif(datconnlimit, -1))
		FROM pg_catalog.pg_roles, pg_catalog.pg_database
		WHERE rolname = session_user AND NOT rolsuper AND datname = current_database()`
	var limit *int32
	if pool.QueryRow(ctx, query, pgx.QueryExecModeExec).Scan(&limit) != nil || limit == nil {
		return math.MaxInt32
	}
	return max(1, *limit)
}

// shrink returns a pool of at most size connections. If the given pool is larger, it closes that one.
func shrink(ctx context.Context, pool *pgxpool.Pool, size int32) (*pgxpool.Pool, error) {
	config := pool.Config()
	if config.MaxConns <= size {
		return pool, nil
	}
	pool.Close()
	config.MaxConns = size
	return pgxpool.NewWithConfig(ctx, config)
}

// openPool opens a pool that works directly and behind a pooler in transaction mode.
func openPool(ctx context.Context, dsn string) (*pgxpool.Pool, error) {
	config, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	// PgBouncer accepts these two, and refuses most others.
	params := config.ConnConfig.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], "rrwd")
	params["client_encoding"] = cmp.Or(params["client_encoding"], goEncoding)
	pool, err := pgxpool.NewWithConfig(ctx, config.Copy())
	if err != nil {
		return nil, err
	}
	// A pooler announces a process id of its own, not the server's.
	var pooled bool
	err = pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		var pid uint32
		err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&pid)
		pooled = pid != conn.Conn().PgConn().PID()
		return err
	})
	if err == nil && !pooled {
		return pool, nil
	}
	pool.Close()
	if err != nil {
		return nil, err
	}
	// Prepared statements belong to a server connection, which changes with each transaction.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return pgxpool.NewWithConfig(ctx, config)
}
