// Package store connects to PostgreSQL, migrates a schema, and runs queries and transactions on it.
// It holds the queue and the one row of state. The packages below it hold each feature's tables.
//
// Applications use the root package.
package store

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/sql"
)

var queries = sql.Bind[struct {
	StandardSettings, SetEncoding, Tune, LockForReading                                            sql.Query
	Version, Lock, TryLock, AnnounceSupersession, IsSuperseded                                     sql.Query
	SchemaExists, LockMigration, CreateSchema, CreateVersion, EnterSchema, SetVersion              sql.Query
	OwnGraphs, TicketsDrawn, TicketHolders                                                         sql.Query
	Graphs, VersionAndAPIHash, FunctionIDs, LockStatusView, GrantNewFunctions, FinishMigration     sql.Query
	State, SetSettings, FinishUpdate, NextAttempt, ReturnAttempt, StateIsDue, QueuesHaveWork, Beat sql.Query
	Enqueue, EnqueueJSON, ClearQueue, ClearLabels, VacuumQueue, HeaviestBacklog                    sql.Query
	HasCitus, IsDistributed, CoordinatorIsNode, Distribute, ShareSettings, TuneCoordinator         sql.Query
	OneConnectionEach, LockShards, UnsettledNodes, RecoverPrepared                                 sql.Query
}]()

// A schema is the name of a graph's schema.
type schema struct{ name, quoted string }

// Schema returns the schema's name.
func (s schema) Schema() string { return s.name }

// SQL returns the text of a query for the schema.
func (s schema) SQL(query sql.Query) string { return query.In(s.quoted) }

// A DB is one schema, reached through a pool or inside a caller's transaction. It is safe for
// concurrent use.
type DB struct {
	schema
	pool     *pgxpool.Pool
	callerTx pgx.Tx // nil on the pool
	// prepares says that the pool's connections keep prepared statements.
	prepares bool
	watchVia *DB // set by WatchThrough
	// crowded says that other graphs are updated on the pool at the same time.
	crowded bool
}

// maxSchemaBytes is where PostgreSQL silently cuts a name.
const maxSchemaBytes = 63

// New returns the DB for a schema, which need not exist yet.
func New(pool *pgxpool.Pool, name string) (*DB, error) {
	if len(name) > maxSchemaBytes || strings.ContainsAny(name, "\x00{") || !utf8.ValidString(name) {
		return nil, fault.Invalid("schema name %q must be text of at most %d bytes, without {", name, maxSchemaBytes)
	}
	return &DB{
		schema:   schema{name, pgx.Identifier{name}.Sanitize()},
		pool:     pool,
		prepares: pool.Config().ConnConfig.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement,
	}, nil
}

// In returns a DB that queues and reads inside a transaction.
func (db *DB) In(tx pgx.Tx) *DB {
	within := *db
	within.callerTx = tx
	return &within
}

// ShareWith readies the DB to update on the pool of another. If the pool is crowded with the updates of
// several graphs, each keeps to one connection.
func (db *DB) ShareWith(other *DB, crowded bool) { db.watchVia, db.crowded = other.watchVia, crowded }

// Pool returns the pool that the DB was made with.
func (db *DB) Pool() *pgxpool.Pool { return db.pool }

// Use lends a connection on which no setting of the server can change a result.
func (db *DB) Use(ctx context.Context, work func(Conn) error) error {
	if db.callerTx != nil {
		return explain(db.name, useCallersTx(ctx, db.callerTx, work))
	}
	return explain(db.name, usePool(ctx, db.pool, work))
}

// Graphs lists the rrwd schemas of the database.
func Graphs(ctx context.Context, db *DB) ([]string, error) {
	return All(ctx, db, pgx.RowTo[string], queries.Graphs)
}

// OwnGraphs lists those of the [Graphs] that the current role owns.
func OwnGraphs(ctx context.Context, db *DB) ([]string, error) {
	return All(ctx, db, pgx.RowTo[string], queries.OwnGraphs)
}
