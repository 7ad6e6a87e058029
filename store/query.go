package store

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/sql"
)

// A Conn is what pgx's connections and transactions have in common.
type Conn interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
	CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error)
}

// A Runner is where the functions of this file run a query: a [DB] or a [Tx].
type Runner interface {
	// Use gives work a connection to itself.
	Use(ctx context.Context, work func(Conn) error) error
	Schema() string
	SQL(sql.Query) string
}

// Exec runs a query that returns nothing.
func Exec(ctx context.Context, r Runner, query sql.Query, args ...any) error {
	return r.Use(ctx, func(conn Conn) error {
		_, err := conn.Exec(ctx, r.SQL(query), args...)
		return err
	})
}

// Send runs the statements of a batch, if it has any, in one round trip.
func Send(ctx context.Context, r Runner, batch *pgx.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	return r.Use(ctx, func(conn Conn) error { return conn.SendBatch(ctx, batch).Close() })
}

// One reads the first row of a query. If there is none, it returns [pgx.ErrNoRows].
func One[T any](ctx context.Context, r Runner, scan pgx.RowToFunc[T], query sql.Query, args ...any) (value T, err error) {
	err = r.Use(ctx, func(conn Conn) (err error) {
		rows, _ := conn.Query(ctx, r.SQL(query), args...)
		value, err = pgx.CollectOneRow(rows, scan)
		return err
	})
	return value, err
}

// Scan is [One] for a row that is read into variables. It reports whether there was a row.
func Scan(ctx context.Context, r Runner, query sql.Query, args []any, into ...any) (found bool, err error) {
	found, err = One(ctx, r, func(row pgx.CollectableRow) (bool, error) { return true, row.Scan(into...) }, query, args...)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return found, err
}

// All reads every row of a query.
func All[T any](ctx context.Context, r Runner, scan pgx.RowToFunc[T], query sql.Query, args ...any) (values []T, err error) {
	err = r.Use(ctx, func(conn Conn) (err error) {
		rows, _ := conn.Query(ctx, r.SQL(query), args...)
		values, err = pgx.CollectRows(rows, scan)
		return err
	})
	return values, err
}

// ForEach reads each row of a query into the same variables, and calls use after each.
func ForEach(ctx context.Context, r Runner, query sql.Query, args, into []any, use func() error) error {
	return r.Use(ctx, func(conn Conn) error {
		rows, _ := conn.Query(ctx, r.SQL(query), args...)
		_, err := pgx.ForEachRow(rows, into, use)
		return err
	})
}

// Stream yields the rows of a query as they come, and ends after an error. It holds a connection meanwhile.
func Stream[T any](ctx context.Context, r Runner, scan pgx.RowToFunc[T], query sql.Query, args ...any) iter.Seq2[T, error] {
	return seq.Pushed(func(yield func(T) bool) error {
		return r.Use(ctx, func(conn Conn) error {
			rows, _ := conn.Query(ctx, r.SQL(query), args...)
			defer rows.Close()
			for rows.Next() {
				if value, err := scan(rows); err != nil || !yield(value) {
					return err
				}
			}
			return rows.Err()
		})
	})
}

// Copy adds a row for each of the values to a table of the schema: all of them, or after an error
// none. The names of the columns are separated by spaces.
func Copy[T any](ctx context.Context, r Runner, table, columns string, values iter.Seq2[T, error], row func(T) []any) error {
	next, stop := iter.Pull2(values)
	defer stop()
	var sourceErr error // pgx would pass on only its text
	err := r.Use(ctx, func(conn Conn) error {
		_, err := conn.CopyFrom(ctx, pgx.Identifier{r.Schema(), table}, strings.Fields(columns), pgx.CopyFromFunc(func() ([]any, error) {
			value, err, more := next()
			sourceErr = err
			if !more || err != nil {
				return nil, err
			}
			return row(value), nil
		}))
		return err
	})
	return fault.First(sourceErr, err)
}

// Literal quotes text for a statement, whatever standard_conforming_strings is.
func Literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}
