package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store"
)

// Repeats says how the weights of an edge that an import names several times are combined.
type Repeats string

// The ways to combine repeats.
const (
	SumRepeats Repeats = "sum"
	LastRepeat Repeats = "last"
	MaxRepeat  Repeats = "max"
)

// ImportOptions configure an import. With the zero value, the sum of an edge's rows sets its
// weight and the rest of the graph stays, so importing the same edges twice is harmless.
type ImportOptions struct {
	// Repeats defaults to [SumRepeats]. Like Add, it is for edges only.
	Repeats Repeats
	// Add adds to the stored weights instead of setting them.
	Add bool
	// Replace drops the stored graph and the queue, in the same transaction.
	Replace bool
	// Queue only queues the rows, for a later update.
	Queue bool
	// KeepClock keeps an import of timed data into an empty schema from choosing the events clock.
	KeepClock bool
	// Settings, if set, changes the settings first, in the same transaction.
	Settings func(*Settings) error
}

// Validate reports options that no import could follow.
func (o ImportOptions) Validate() error {
	if _, known := engine.ParseRepeats(string(cmp.Or(o.Repeats, SumRepeats))); !known {
		return fmt.Errorf("%w: repeats must be sum, last or max, not %q", ErrInvalid, o.Repeats)
	}
	if o.Queue && o.Replace {
		return fmt.Errorf("%w: an import that replaces the graph cannot be queued", ErrInvalid)
	}
	return nil
}

// ImportCounts says what became of the rows of an import.
type ImportCounts = store.ImportCounts

// An ImportReport says what an import read, and what its update did.
type ImportReport struct {
	Read ImportCounts `json:"read"`
	Report
	Settings Settings `json:"settings"` // that it was read under
}

// Import applies the queue and then edges, and updates the clusters, all in one transaction. If
// edges yields an error or a bad edge, nothing changes. Any number of edges fits the memory budget.
func (c *Client) Import(ctx context.Context, edges iter.Seq2[Edge, error], options ImportOptions) (ImportReport, error) {
	repeats, op := cmp.Or(options.Repeats, SumRepeats), store.SetEdge
	if options.Add {
		op = store.IncrementEdge
	}
	rows := validated(edges, Edge.Validate, Edge.stored)
	combine, _ := engine.ParseRepeats(string(repeats))
	return c.load(ctx, options, store.ByEdges, engine.Import{Edges: rows, Repeats: combine, Add: options.Add}, func(tx *store.Tx) (ImportCounts, error) {
		return tx.EnqueueImport(ctx, op, string(repeats), rows)
	})
}

// load imports a kind of data by one of two ways: directly, or by queueing it.
func (c *Client) load(ctx context.Context, options ImportOptions, kind store.Feed,
	file engine.Import, enqueue func(*store.Tx) (ImportCounts, error),
) (ImportReport, error) {
	if err := options.Validate(); err != nil {
		return ImportReport{}, err
	}
	if !options.Queue {
		file.Replace, file.KeepClock = options.Replace, options.KeepClock
		return c.update(ctx, engine.Job{Import: &file}, func(tx *store.Tx) error {
			return c.changeSettings(ctx, tx, options.Settings, options.Replace)
		})
	}
	started := time.Now()
	var report ImportReport
	err := c.store.Update(ctx, c.wait, func(tx *store.Tx) (err error) {
		if err := cmp.Or(tx.FedBy.Accept(kind), c.changeSettings(ctx, tx, options.Settings, false)); err != nil {
			return err
		}
		if report.Read, err = enqueue(tx); err != nil {
			return err
		}
		report.Vertices, report.Edges, report.Settings = tx.Vertices, tx.Edges, tx.Settings
		return tx.SaveSettings(ctx)
	})
	if err != nil {
		return ImportReport{}, err
	}
	report.Duration = time.Since(started)
	return report, nil
}
