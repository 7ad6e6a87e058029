package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/rrw"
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

var combiners = map[Repeats]func(total, weight float64) float64{
	SumRepeats: rrw.Increment,
	LastRepeat: func(_, weight float64) float64 { return weight },
	MaxRepeat:  func(total, weight float64) float64 { return max(total, weight) },
}

// ImportOptions configure an import. With the zero value, the sum of an edge's rows sets its
// weight and the rest of the graph stays, so importing the same edges twice is harmless.
type ImportOptions struct {
	// Repeats defaults to [SumRepeats].
	Repeats Repeats
	// Add adds to the stored weights instead of setting them.
	Add bool
	// Replace drops the stored graph and the queue, in the same transaction.
	Replace bool
	// Queue only queues the edges, for a later update.
	Queue bool
	// Settings, if set, changes the settings first, in the same transaction.
	Settings func(*Settings) error
}

// Validate reports options that no import could follow.
func (o ImportOptions) Validate() error {
	if combiners[cmp.Or(o.Repeats, SumRepeats)] == nil {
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
	if err := options.Validate(); err != nil {
		return ImportReport{}, err
	}
	repeats := cmp.Or(options.Repeats, SumRepeats)
	prepare := func(tx *store.Tx) error { return changeSettings(ctx, tx, options.Settings, options.Replace) }
	file := &engine.Import{
		Edges: validated(edges, Edge.Validate), Combine: combiners[repeats], Add: options.Add, Replace: options.Replace,
	}
	if !options.Queue {
		return c.update(ctx, engine.Job{Import: file}, prepare)
	}

	started, op := time.Now(), store.SetEdge
	if options.Add {
		op = store.IncrementEdge
	}
	var report ImportReport
	err := c.store.Update(ctx, c.wait, func(tx *store.Tx) (err error) {
		if err = prepare(tx); err == nil {
			report.Read, err = tx.EnqueueTotals(ctx, op, string(repeats), file.Edges)
		}
		report.Vertices, report.Edges, report.Settings = tx.Vertices, tx.Edges, tx.Settings
		return err
	})
	if err != nil {
		return ImportReport{}, err
	}
	report.Duration = time.Since(started)
	return report, nil
}
