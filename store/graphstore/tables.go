// Package graphstore reads and writes the graph's tables: keys, edges, walks, clusters, baskets and
// the feed of changes. Most hold a list for each vertex, cut into parts that package codec packs.
package graphstore

import (
	"context"
	"sync"

	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
)

// A Table is one of the tables that hold a list for each vertex, packed in parts.
type Table string

// The packed tables.
const (
	Edges    Table = "packed_edges"
	Incoming Table = "packed_incoming" // filled for a directed graph only
	Walks    Table = "packed_walks"
	Visits   Table = "packed_visits"
	Members  Table = "packed_members"

	Baskets Table = "packed_baskets" // by the basket's hash, in place of a vertex
	Sales   Table = "packed_holders" // the baskets that hold each vertex

	Similar         Table = "packed_similar" // these three are filled under cosine similarity only
	SimilarIncoming Table = "packed_similar_incoming"
	Popularity      Table = "packed_popularity"
)

var packedTables = []Table{Edges, Incoming, Walks, Visits, Members, Baskets, Sales, Similar, SimilarIncoming, Popularity}

// WalkedEdges returns the tables of the weights that walks follow.
func WalkedEdges(s settings.Settings) (outgoing, incoming Table) {
	if s.Similarity == settings.ByCosine {
		return Similar, SimilarIncoming
	}
	return Edges, Incoming
}

// Tables are the packed tables inside one transaction. They are safe for concurrent use. In a
// transaction that is read-only, a write is only counted among the [Differences].
type Tables struct {
	tx          *store.Tx
	settings    settings.Settings  // that writes follow
	built       *settings.Settings // that the stored rows follow
	updateID    int64
	emptied     []Table
	Keys        Keys
	Differences *Differences
}

// Open returns the tables of a schema that is in a state.
func Open(tx *store.Tx, state store.State) *Tables {
	differences := &Differences{Rows: make(map[Table]int64)}
	return &Tables{
		tx: tx, settings: state.Settings, built: state.Built, updateID: state.UpdateID,
		Keys: Keys{tx, state.UpdateID, differences}, Differences: differences,
	}
}

// Differences counts the rows that a read-only transaction would have written.
type Differences struct {
	mu   sync.Mutex
	Rows map[Table]int64
}

func (d *Differences) add(table Table, rows int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if rows > 0 {
		d.Rows[table] += int64(rows)
	}
}

// OpenReaders lets reads of rows that this transaction has not written use up to n further connections.
func OpenReaders(tx *store.Tx, n int) {
	names := make([]string, len(packedTables))
	for i, table := range packedTables {
		names[i] = string(table)
	}
	tx.OpenReaders(n, names)
}

// Empty deletes all rows of some packed tables. Later reads find none. TRUNCATE would be faster,
// but would show empty tables to readers whose snapshots are older.
func (t *Tables) Empty(tables ...Table) error {
	t.emptied = append(t.emptied, tables...)
	for _, table := range tables {
		if err := t.tx.WriteQuery(0, queries.DeleteAllRows.On(string(table))); err != nil {
			return err
		}
	}
	return nil
}

// Analyze renews the planner's statistics after a build.
func Analyze(ctx context.Context, tx *store.Tx) error { return tx.Analyze(ctx, queries.Analyze) }

// Clear deletes the graph and its feed, and resets the stored state to match.
func Clear(ctx context.Context, tx *store.Tx) error {
	if err := store.Exec(ctx, tx, queries.ClearGraph); err != nil {
		return err
	}
	return Open(tx, store.State{}).Empty(packedTables...)
}
