// Package store is all of rrwd that speaks to PostgreSQL. Applications use the root package.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/sql"
)

var (
	// ErrInvalid marks a value that is refused.
	ErrInvalid = errors.New("invalid value")
	// ErrNotMigrated means that the schema is missing, or older than this program.
	ErrNotMigrated = errors.New("the schema is missing or out of date")
	// ErrNewerSchema means that a later release has migrated the schema.
	ErrNewerSchema = errors.New("the schema is newer than this program")
	// ErrBusy means that another update is running.
	ErrBusy = errors.New("another update is running")
	// ErrReadOnly means that the server is a standby, or that the transaction is read-only.
	ErrReadOnly = errors.New("the connection is read-only")
	// ErrDamaged means that a private table holds what rrwd never wrote.
	ErrDamaged = errors.New("the stored graph is damaged")
)

// A Store is one schema. It is safe for concurrent use.
type Store struct {
	pool    *pgxpool.Pool
	db      session // on the pool, or in the caller's transaction
	schema  string
	queries map[string]string
	// prepares says that the pool's connections keep prepared statements.
	prepares bool
	lookout  *Store // set by WatchThrough
}

// maxSchemaBytes is where PostgreSQL silently cuts a name.
const maxSchemaBytes = 63

// New returns the store for a schema, which need not exist yet.
func New(pool *pgxpool.Pool, schema string) (*Store, error) {
	if len(schema) > maxSchemaBytes || strings.ContainsAny(schema, "\x00{") || !utf8.ValidString(schema) {
		return nil, fmt.Errorf("%w: schema name %q must be text of at most %d bytes, without {", ErrInvalid, schema, maxSchemaBytes)
	}
	s := &Store{
		pool:     pool,
		schema:   schema,
		queries:  sql.Queries(pgx.Identifier{schema}.Sanitize()),
		prepares: pool.Config().ConnConfig.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement,
	}
	s.db = s.poolSession
	s.queries["tune"] = s.queries["standard_settings"] + "\n" + s.queries["tune"]
	return s, nil
}

// In returns a store that queues and reads inside a transaction.
func (s *Store) In(tx pgx.Tx) *Store {
	within := *s
	within.db = s.txSession(tx)
	return &within
}

// Other returns the store for another schema of the same database.
func (s *Store) Other(schema string) (*Store, error) { return New(s.pool, schema) }

// Schema returns the schema's name.
func (s *Store) Schema() string { return s.schema }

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
