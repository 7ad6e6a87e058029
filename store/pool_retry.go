package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A retryingPool waits when the server has no room for another connection, as when other programs
// use the same role. A plain pool fails then, even if one of its own is about to be free.
type retryingPool struct{ pool *pgxpool.Pool }

func (p retryingPool) Acquire(ctx context.Context) (*pgxpool.Conn, error) {
	return whenConnected(ctx, func() (*pgxpool.Conn, error) { return p.pool.Acquire(ctx) })
}

func (p retryingPool) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	return whenConnected(ctx, func() (pgx.Tx, error) { return p.pool.BeginTx(ctx, options) })
}

// whenConnected repeats an attempt that was refused a connection, and so has done nothing.
func whenConnected[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	const longestWait, longestPause = time.Minute, 250 * time.Millisecond
	started := time.Now()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		result, err := attempt()
		_, connecting := errors.AsType[*pgconn.ConnectError](err)
		if !connecting || SQLState(err) != tooManyConnections || time.Since(started) > longestWait {
			return result, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return result, err
		}
	}
}
