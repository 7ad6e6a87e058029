package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/internal/fault"
)

// beginStandard begins a transaction in which the settings that bear on results have their standard
// values. Nothing is set for longer than that, since the connection may be the application's or a pooler's.
var beginStandard = pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL READ COMMITTED;\n" + string(queries.StandardSettings)}

// usePool gives work a transaction of its own if the connection's settings are not the standard ones.
func usePool(ctx context.Context, pool *pgxpool.Pool, work func(Conn) error) error {
	conn, err := retryingPool{pool}.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	if isStandard(ctx, conn) {
		return work(conn)
	}
	return pgx.BeginTxFunc(ctx, conn, beginStandard, func(tx pgx.Tx) error { return work(tx) })
}

// A settingsCheck is what a connection remembers of the last look at its settings.
type settingsCheck struct {
	at       time.Time
	standard bool
}

// isStandard reports whether a connection has the standard settings already, which saves the two round
// trips of a transaction. The server announces a change of encoding but not of a timeout, so the answer is
// cached for a second only.
func isStandard(ctx context.Context, conn *pgxpool.Conn) bool {
	const key = "rrwd settings"
	remembered := conn.Conn().PgConn().CustomData()
	check, _ := remembered[key].(settingsCheck)
	if time.Since(check.at) > time.Second {
		overridden, err := conn.Exec(ctx, string(queries.StandardSettings))
		check = settingsCheck{time.Now(), err == nil && overridden.RowsAffected() == 0}
		remembered[key] = check
	}
	return check.standard && encodingOf(conn.Conn()) == goEncoding
}

const goEncoding = "UTF8"

func encodingOf(conn *pgx.Conn) string { return conn.PgConn().ParameterStatus("client_encoding") }

// useCallersTx runs work in the caller's transaction, whose timeouts and isolation stay as they are.
// Values travel in binary, so only the encoding can affect them, and only that is changed meanwhile.
func useCallersTx(ctx context.Context, tx pgx.Tx, work func(Conn) error) error {
	conn, theirs := inBinary(tx), encodingOf(tx.Conn())
	if theirs == goEncoding {
		return work(conn)
	}
	if _, err := conn.Exec(ctx, string(queries.SetEncoding), goEncoding); err != nil {
		return err
	}
	err := work(conn)
	// After a failed statement this fails too, and the rollback restores the encoding.
	_, restoreErr := conn.Exec(context.WithoutCancel(ctx), string(queries.SetEncoding), theirs)
	return fault.First(err, restoreErr)
}

// inBinary overrides the modes of pgx that send values as text.
func inBinary(tx pgx.Tx) Conn {
	if mode := tx.Conn().Config().DefaultQueryExecMode; mode == pgx.QueryExecModeExec || mode == pgx.QueryExecModeSimpleProtocol {
		return describingTx{tx}
	}
	return tx
}

// A describingTx asks the server for the types of each statement, which lets pgx use binary.
type describingTx struct{ pgx.Tx }

func describing(args []any) []any { return append([]any{pgx.QueryExecModeDescribeExec}, args...) }

func (t describingTx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return t.Tx.Exec(ctx, sql, describing(args)...)
}

func (t describingTx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return t.Tx.Query(ctx, sql, describing(args)...)
}
