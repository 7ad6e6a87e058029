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
	"fmt"
	"runtime"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/internal/engine"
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
	// Progress is told how long work is going. One piece of work never calls it concurrently.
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
	resources     engine.Resources
	wait, discard bool
	warn          func(string)
	close         func()
}

// A Session queues changes and reads results, on the client's pool or inside a transaction. It
// uses only the public SQL, so it keeps working when a later release migrates the schema.
type Session struct {
	store *store.Store
}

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

// Connect opens the pool that [Open] would, for an application that shares it with [New]. Unlike a
// pool with pgx's defaults, it also works behind a pooler that keeps no prepared statements.
func Connect(ctx context.Context, dsn string) (*pgxpool.Pool, error) { return store.Connect(ctx, dsn) }

// New returns a client that uses the caller's pool. An update takes one of its connections, and a
// large one up to half of them.
func New(pool *pgxpool.Pool, options Options) (*Client, error) {
	resources := engine.Resources{
		Memory:  cmp.Or(options.Memory, DefaultMemory),
		Threads: cmp.Or(options.Threads, DefaultThreads()),
	}
	if resources.Memory < MinMemory {
		return nil, fmt.Errorf("%w: memory must be at least %d MiB", ErrInvalid, MinMemory>>20)
	}
	if resources.Threads < 1 {
		return nil, fmt.Errorf("%w: threads must be at least 1", ErrInvalid)
	}
	if options.Progress != nil {
		resources.Progress = func(stage string, done, total int64) { options.Progress(Progress{stage, done, total}) }
	}
	s, err := store.New(pool, cmp.Or(options.Schema, DefaultSchema))
	if err != nil {
		return nil, err
	}
	return &Client{Session: Session{s}, resources: resources, wait: !options.NoWait, discard: options.Discard, warn: options.Warn, close: func() {}}, nil
}

// Close closes the connections that [Open] made. It leaves the pool given to [New] open.
func (c *Client) Close() { c.close() }

// Schema returns the name of the graph's schema.
func (c *Client) Schema() string { return c.store.Schema() }

// WithTx returns a session inside the caller's transaction: its changes are queued if, and when,
// that commits.
func (c *Client) WithTx(tx pgx.Tx) *Session { return &Session{c.store.In(tx)} }

// CreateDatabaseTables creates the schema, or brings it up to date. It never drops anything. Call
// it as the schema's owner; on a schema that a later release has migrated it gives [ErrNewerSchema].
func (c *Client) CreateDatabaseTables(ctx context.Context) error { return c.store.Migrate(ctx) }

// ClearAllTables deletes the graph, its clusters and the queue. The settings stay.
func (c *Client) ClearAllTables(ctx context.Context) error {
	return c.store.Update(ctx, c.wait, func(tx *store.Tx) error { return tx.Clear(ctx) })
}

// Graphs lists the schemas of the database that hold an rrwd graph.
func (c *Client) Graphs(ctx context.Context) ([]string, error) { return c.store.Graphs(ctx) }

// Graph returns a client for another schema, which shares this one's options and connections.
func (c *Client) Graph(schema string) (*Client, error) {
	s, err := c.store.Other(schema)
	if err != nil {
		return nil, err
	}
	other := *c
	other.store, other.close = s, func() {}
	return &other, nil
}
