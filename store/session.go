package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A session lends a connection for one statement, in a state in which its settings cannot change
// the result. The statement's error goes through leave, which puts the settings back.
type session func(ctx context.Context) (db querier, leave func(error) error, err error)

func leaveAsItIs(err error) error { return err }

// beginStandard begins a transaction with the standard settings. Nothing is set for longer than
// that, since the connection may be the application's or a pooler's.
func (s *Store) beginStandard() pgx.TxOptions {
	return pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL READ COMMITTED;\n" + s.queries["standard_settings"]}
}

// poolSession gives a statement a transaction of its own if the connection needs one.
func (s *Store) poolSession(ctx context.Context) (querier, func(error) error, error) {
	conn, err := patientPool{s.pool}.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	if s.isStandard(ctx, conn) {
		return conn, func(err error) error {
			conn.Release()
			return err
		}, nil
	}
	tx, err := conn.BeginTx(ctx, s.beginStandard())
	if err != nil {
		conn.Release()
		return nil, nil, err
	}
	return tx, func(err error) error {
		defer conn.Release()
		return cmp.Or(err, tx.Commit(ctx)) // after a failed statement, COMMIT rolls back
	}, nil
}

// A settingsCheck is what a connection remembers of the last look at its settings.
type settingsCheck struct {
	at       time.Time
	standard bool
}

// isStandard spares most connections the two round trips of a transaction. The server announces a
// change of encoding but not of a timeout, so an answer holds for a second only.
func (s *Store) isStandard(ctx context.Context, conn *pgxpool.Conn) bool {
	const key = "rrwd settings"
	remembered := conn.Conn().PgConn().CustomData()
	check, _ := remembered[key].(settingsCheck)
	if time.Since(check.at) > time.Second {
		overridden, err := conn.Exec(ctx, s.queries["standard_settings"])
		check = settingsCheck{time.Now(), err == nil && overridden.RowsAffected() == 0}
		remembered[key] = check
	}
	return check.standard && encodingOf(conn.Conn()) == goEncoding
}

const goEncoding = "UTF8"

func encodingOf(conn *pgx.Conn) string { return conn.PgConn().ParameterStatus("client_encoding") }

// txSession leaves a transaction the timeouts and the isolation that its owner chose. Values travel
// in binary, on which only the encoding bears.
func (s *Store) txSession(tx pgx.Tx) session {
	return func(ctx context.Context) (querier, func(error) error, error) {
		db, theirs := inBinary(tx), encodingOf(tx.Conn())
		if theirs == goEncoding {
			return db, leaveAsItIs, nil
		}
		setEncoding := func(ctx context.Context, encoding string) error {
			_, err := db.Exec(ctx, s.queries["set_encoding"], encoding)
			return err
		}
		// After a failed statement this fails too, and the rollback restores the encoding.
		leave := func(err error) error { return cmp.Or(err, setEncoding(context.WithoutCancel(ctx), theirs)) }
		return db, leave, setEncoding(ctx, goEncoding)
	}
}
