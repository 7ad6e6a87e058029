package store

import (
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
	if larger, err = shrink(ctx, pool, limit-limit/2); err != nil || limit == 1 {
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

// connectionLimit assumes that there is none if the catalog is closed to the role.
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

// shrink replaces a pool that may grow beyond a size.
func shrink(ctx context.Context, pool *pgxpool.Pool, size int32) (*pgxpool.Pool, error) {
	config := pool.Config()
	if config.MaxConns <= size {
		return pool, nil
	}
	pool.Close()
	config.MaxConns = size
	return pgxpool.NewWithConfig(ctx, config)
}

// Connections returns the most connections that the store uses at once.
func (s *Store) Connections() int { return int(s.pool.Stat().MaxConns()) }
