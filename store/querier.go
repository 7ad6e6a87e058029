package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// querier is what a connection, a transaction and a [session] have in common.
type querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error)
}

func (enter session) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	db, leave, err := enter(ctx)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	tag, err := db.Exec(ctx, sql, args...)
	return tag, leave(err)
}

func (enter session) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	db, leave, err := enter(ctx)
	if err != nil {
		return 0, err
	}
	count, err := db.CopyFrom(ctx, table, columns, rows)
	return count, leave(err)
}

func (enter session) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	db, leave, err := enter(ctx)
	if err != nil {
		return noRows{err: err}, err
	}
	rows, err := db.Query(ctx, sql, args...)
	lent := &sessionRows{Rows: rows, leave: leave}
	if err != nil {
		lent.Close()
	}
	return lent, err
}

func (enter session) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return scanFunc(func(into ...any) error {
		db, leave, err := enter(ctx)
		if err != nil {
			return err
		}
		return leave(db.QueryRow(ctx, sql, args...).Scan(into...))
	})
}

type scanFunc func(into ...any) error

func (scan scanFunc) Scan(into ...any) error { return scan(into...) }

// sessionRows leave their session once they are read or closed.
type sessionRows struct {
	pgx.Rows
	leave func(error) error // nil once it has been called
	err   error
}

func (r *sessionRows) Next() bool {
	more := r.Rows.Next()
	if !more {
		r.Close()
	}
	return more
}

func (r *sessionRows) Close() {
	if r.leave != nil {
		r.Rows.Close()
		r.err, r.leave = r.leave(r.Rows.Err()), nil
	}
}

func (r *sessionRows) Err() error {
	if r.leave != nil {
		return r.Rows.Err()
	}
	return r.err
}

// noRows stand for a query that was never sent, since pgx lets callers find the error in the rows.
type noRows struct {
	pgx.Rows
	err error
}

func (noRows) Next() bool                    { return false }
func (noRows) Close()                        {}
func (noRows) CommandTag() pgconn.CommandTag { return pgconn.CommandTag{} }
func (r noRows) Err() error                  { return r.err }

// inBinary overrides the modes of pgx that send values as text.
func inBinary(tx pgx.Tx) querier {
	if mode := tx.Conn().Config().DefaultQueryExecMode; mode == pgx.QueryExecModeExec || mode == pgx.QueryExecModeSimpleProtocol {
		return describingTx{tx}
	}
	return tx
}

type describingTx struct{ pgx.Tx }

func describing(args []any) []any { return append([]any{pgx.QueryExecModeDescribeExec}, args...) }

func (t describingTx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return t.Tx.Exec(ctx, sql, describing(args)...)
}

func (t describingTx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return t.Tx.Query(ctx, sql, describing(args)...)
}

func (t describingTx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return t.Tx.QueryRow(ctx, sql, describing(args)...)
}
