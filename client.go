// Package rrwd keeps the clusters of a changing graph up to date in PostgreSQL.
//
// Applications queue changes, [Client.Update] applies them, and the clusters can be read here or
// joined in SQL. After any history of changes they are exactly those that a rebuild gives.
//
// A cluster is a walk context cluster of restricted random walks: each vertex has its own, and the
// higher the level, from 0 to 10, the tighter it is.
package rrwd

import (
	"cmp"
	"context"
	"database/sql"
	"runtime"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// Defaults and limits of [Options].
const (
	DefaultSchema = "rrwd"
	DefaultMemory = 1 << 30
	MinMemory     = 16 << 20
)

// DefaultThreads is all cores, up to 8: one connection writes, and it keeps only so many busy.
func DefaultThreads() int { return min(runtime.GOMAXPROCS(0), 8) }

// Options configure a client. The zero value is ready to use.
type Options struct {
	// Schema picks the graph. The default is [DefaultSchema].
	Schema string
	// Memory is the budget of an update in bytes; what does not fit goes to files in
	// [os.TempDir]. The default is [DefaultMemory].
	Memory int64
	// Threads is the number of cores that an update uses. The default is [DefaultThreads].
	Threads int
	// NoWait makes methods fail with [ErrBusy] where they would wait for a running update.
	NoWait bool
	// Discard allows a change of settings that makes the next update drop stored data, or multiply
	// its size. Without it, such a change fails with [ErrWouldDiscard] or [ErrWouldGrow].
	Discard bool
	// Progress is called as long work advances. One piece of work never calls it concurrently.
	Progress func(Progress)
	// Warn is told, before an update begins, if earlier ones did not finish and some waiting changes
	// are large. A process that runs out of memory cannot say so itself.
	Warn func(message string)
}

// Progress is how far one stage of some work has come.
type Progress struct {
	Stage string
	Done  int64
	Total int64 // 0 if it is not known
}

// A Client works with one graph. It is safe for concurrent use.
type Client struct {
	Session
	engine engine.Engine
	close  func()
	turns  chan struct{} // set in a fleet
}

// A Session queues changes and reads results, on the client's pool or inside a transaction. It
// uses only the public SQL, so it keeps working when a later release migrates the schema.
type Session struct {
	Queue
	db *store.DB
}

func newSession(db *store.DB) Session { return Session{Queue{store.QueueOf(db)}, db} }

// Open connects to the database that a PostgreSQL URL or key=value string names, directly or
// through a pooler.
func Open(ctx context.Context, dsn string, options Options) (*Client, error) {
	pool, err := store.Connect(ctx, dsn)
	if err != nil {
		return nil, err
	}
	c, err := New(pool, options)
	if err != nil {
		pool.Close()
		return nil, err
	}
	c.close = pool.Close
	return c, nil
}

// OpenPair is [Open] for a process that both updates and answers requests. Each client has
// connections of its own, so that neither can starve the other, and together they keep within the
// connection limit of the role and the database. Under a limit of one they share it. Close both
// when neither is needed any more.
func OpenPair(ctx context.Context, dsn string, options Options) (updates, requests *Client, err error) {
	smaller, larger, err := store.ConnectPair(ctx, dsn)
	if err != nil {
		return nil, nil, err
	}
	updates, err = New(smaller, options)
	if err == nil {
		requests, err = New(larger, options)
	}
	if err != nil {
		smaller.Close()
		larger.Close()
		return nil, nil, err
	}
	if updates.Connections() == 1 {
		updates.db.WatchThrough(requests.db)
	}
	updates.close, requests.close = smaller.Close, larger.Close
	return updates, requests, nil
}

// Connect opens the pool that [Open] would, for an application that shares it with [New]. Unlike a
// pool with pgx's defaults, it also works behind a pooler that keeps no prepared statements.
func Connect(ctx context.Context, dsn string) (*pgxpool.Pool, error) { return store.Connect(ctx, dsn) }

// New returns a client that uses the caller's pool. An update takes one of its connections, and a
// large one up to half of them.
func New(pool *pgxpool.Pool, options Options) (*Client, error) {
	resources := work.Resources{Memory: cmp.Or(options.Memory, DefaultMemory), Threads: cmp.Or(options.Threads, DefaultThreads())}
	if resources.Memory < MinMemory {
		return nil, fault.Invalid("memory must be at least %d MiB", MinMemory>>20)
	}
	if resources.Threads < 1 {
		return nil, fault.Invalid("threads must be at least 1")
	}
	if options.Progress != nil {
		resources.Progress = func(stage string, done, total int64) { options.Progress(Progress{stage, done, total}) }
	}
	wait := store.Patiently
	if options.NoWait {
		wait = store.NoWait
	}
	return newClient(pool, cmp.Or(options.Schema, DefaultSchema), engine.Engine{Resources: resources, Wait: wait, Discard: options.Discard, Warn: options.Warn})
}

func newClient(pool *pgxpool.Pool, schema string, e engine.Engine) (_ *Client, err error) {
	e.DB, err = store.New(pool, schema)
	if err != nil {
		return nil, err
	}
	return &Client{Session: newSession(e.DB), engine: e, close: func() {}}, nil
}

// Close closes the connections that [Open] made. It leaves the pool given to [New] open.
func (c *Client) Close() { c.close() }

// Schema returns the name of the graph's schema.
func (c *Client) Schema() string { return c.db.Schema() }

// Connections returns the most connections that the client uses at once.
func (c *Client) Connections() int { return int(c.db.Pool().Stat().MaxConns()) }

// WithTx returns a session inside the caller's transaction: its changes are queued if, and when,
// that commits.
func (c *Client) WithTx(tx pgx.Tx) *Session { return new(newSession(c.db.In(tx))) }

// An SQLTx is a transaction of package database/sql. A *sql.Tx is one, and so are sqlc's DBTX and
// GORM's Statement.ConnPool.
type SQLTx interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// WithSQLTx is [Client.WithTx] for a program on database/sql, with any driver. It can only queue. A
// call with many changes holds them all in memory.
func (c *Client) WithSQLTx(tx SQLTx) *Queue { return &Queue{store.QueueThrough(c.db, tx)} }

// CreateDatabaseTables creates the schema, or brings it up to date. It never drops anything. Call
// it as the schema's owner; on a schema that a later release has migrated it gives [ErrNewerSchema].
func (c *Client) CreateDatabaseTables(ctx context.Context) error { return store.Migrate(ctx, c.db) }

// Distribute spreads the graph's bulk tables by vertex over the workers of a Citus cluster, in
// citus.shard_count shards. The schema may be new or filled; call it as its owner, after
// [Client.CreateDatabaseTables]. It is one transaction, and a second call changes nothing.
//
// Everything works as before, with two exceptions. Readers get no snapshot across shards, so one
// may see half an update. And [Client.Verify] and [Client.Components] take turns with updates.
func (c *Client) Distribute(ctx context.Context) error {
	return store.Distribute(ctx, c.db, c.engine.Wait)
}

// ClearAllTables deletes the graph, its clusters, the labels and the queue. The settings stay.
func (c *Client) ClearAllTables(ctx context.Context) error { return c.engine.Clear(ctx) }
