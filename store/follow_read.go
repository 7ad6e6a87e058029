package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd/rrw"
)

// query fills in a template that reads the table, for a graph that is directed or not.
func (f *Follower) query(name string, directed bool) string {
	return f.tx.store.render(name, struct{ Edges, BothWays, Timed, Referenced, Derived, Guarded bool }{
		f.Edges(), f.Edges() && !directed, f.Time != "", f.referenced(), f.derived, f.guarded,
	})
}

func (f *Follower) run(ctx context.Context, query string) error {
	return f.tx.alone(func() error {
		_, err := f.tx.tx.Exec(ctx, query)
		return err
	})
}

// QueueNoted queues what the table now holds for each basket or pair that the triggers noted. It
// returns the ends of those pairs that nothing but an edge keeps in the graph.
func (f *Follower) QueueNoted(ctx context.Context) (looseEnds []rrw.ID, err error) {
	if !f.noted {
		return nil, f.mark(ctx, marksOf(f.parts))
	}
	err = f.guard(func() error {
		return f.write(ctx, !f.Indexed(), f.query("follow_take", f.tx.Settings.Directed))
	})
	if err == nil && f.Edges() {
		var key string
		err = f.tx.forEachRow(ctx, f.tx.store.queries["follow_loose_ends"], []any{&key}, func() error {
			looseEnds = append(looseEnds, rrw.KeyID(key))
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return looseEnds, f.markAfterReading(ctx)
}

// WithoutEdges returns those of the vertices that have no edge, after all writes so far.
func (t *Tx) WithoutEdges(ctx context.Context, ids []rrw.ID) (alone []rrw.ID, err error) {
	if err := t.Flush(); err != nil {
		return nil, err
	}
	err = t.each(ctx, ownWrites, t.store.queries["follow_without_edges"], []any{signed(ids)}, func(row [][]byte) {
		alone = append(alone, binary.BigEndian.Uint64(row[0]))
	})
	return alone, err
}

// ForgetNotes comes before [Follower.Rows], so that a write is in those, or stays noted, or both.
func (f *Follower) ForgetNotes(ctx context.Context) error {
	return f.write(ctx, false, f.query("follow_forget", false))
}

// Rows yields each usable row of the table, with a basket as its Source and an item as its Target.
func (f *Follower) Rows(ctx context.Context) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		more := true
		if err := f.load(ctx, func(row Change) { more = more && yield(row, nil) }); err != nil && more {
			yield(Change{}, err)
		}
	}
}

func (f *Follower) load(ctx context.Context, use func(Change)) error {
	if f.Where != "" {
		// Rows cannot be taken back, so a dry run finds out first whether the condition needs its guard.
		err := f.guard(func() error {
			return f.read(ctx, func() error { return f.run(ctx, "EXPLAIN (ANALYZE, TIMING false) "+f.query("follow_load", false)) })
		})
		if err != nil {
			return err
		}
	}
	skips := false
	err := f.read(ctx, func() error {
		return f.tx.each(ctx, ownWrites, f.query("follow_load", false), nil, func(values [][]byte) {
			if usable := values[0][0] != 0; !usable {
				skips = true
				return
			}
			row := followedRow(values[1:])
			skips = skips || f.Edges() && (row.Weight == 0 || row.Source == row.Target)
			use(row)
		})
	})
	if err == nil && skips {
		err = f.loadSkipped(ctx)
	}
	if err != nil {
		return err
	}
	return f.markAfterReading(ctx)
}

// loadSkipped fills follow_skipped. Its rows pass through here, since what writes keeps its locks.
func (f *Follower) loadSkipped(ctx context.Context) error {
	type skipped struct {
		bucket, rows   int64
		source, target *string
		due            *time.Time
	}
	var all []skipped
	err := f.guard(func() error {
		var s skipped
		all = nil
		return f.read(ctx, func() error {
			return f.tx.forEachRow(ctx, f.query("follow_load_skipped", false), []any{&s.bucket, &s.rows, &s.source, &s.target, &s.due}, func() error {
				all = append(all, s)
				return nil
			})
		})
	})
	if err != nil {
		return err
	}
	return f.tx.alone(func() error {
		return copyInto(ctx, f.tx, "follow_skipped", "bucket row_count source target due_at", slices.Values(all), func(s skipped) []any {
			return []any{s.bucket, s.rows, s.source, s.target, s.due}
		})
	})
}

// postgresEpoch is the start of the year 2000, from which the binary form of a time counts.
const postgresEpoch = 946_684_800_000_000

func followedRow(row [][]byte) Change {
	c := Change{Source: string(row[0]), Target: string(row[1]), Weight: math.Float64frombits(binary.BigEndian.Uint64(row[2]))}
	if row[3] != nil {
		c.At = time.UnixMicro(int64(binary.BigEndian.Uint64(row[3])) + postgresEpoch)
	}
	return c
}

// read runs work that scans the table and writes nothing. The table is locked only meanwhile.
func (f *Follower) read(ctx context.Context, work func() error) error {
	if err := f.enter(ctx, true, work); err != nil {
		return err
	}
	return f.tx.execAll(ctx, "follow_let_go")
}

// write runs statements with plans that scan the table, or else look keys up. Their locks stay.
func (f *Follower) write(ctx context.Context, scan bool, statements string) error {
	if err := f.enter(ctx, scan, func() error { return f.run(ctx, statements) }); err != nil {
		return err
	}
	restore := []string{"follow_keep", "follow_leave", "tune"}
	if f.tx.distributed {
		restore = append(restore, "tune_coordinator")
	}
	return f.tx.execAll(ctx, restore...)
}

// enter runs work after a savepoint, and goes back to that if it fails.
func (f *Follower) enter(ctx context.Context, scan bool, work func() error) error {
	prepare := []string{"follow_savepoint", "follow_enter"}
	if scan {
		prepare = append(prepare, "follow_scan")
	}
	if err := f.tx.execAll(ctx, prepare...); err != nil {
		return err
	}
	err := work()
	if err != nil {
		_ = f.tx.execAll(ctx, "follow_let_go") // if this fails too, so does the next statement
	}
	return err
}

// guard runs work again if the condition may be what made it fail, and then tries that on each row
// apart, which is many times slower. The rest of follow_rows raises no error on any row.
func (f *Follower) guard(work func() error) error {
	err := work()
	state := sqlState(err)
	if f.Where == "" || f.guarded || state == "" || strings.HasPrefix(state, "57") { // the class of cancellations
		return err
	}
	if f.guarded = f.derived; f.guarded {
		return work()
	}
	const dataException, raisedByFunction = "22", "P0" // classes of SQLSTATE
	if !strings.HasPrefix(state, dataException) && !strings.HasPrefix(state, raisedByFunction) {
		return err
	}
	return fmt.Errorf("%w: the condition %q fails on a row of %s: %w; print the SQL of follow and run it again, and such rows count as unusable",
		ErrFollowBroken, f.Where, f.Name, err)
}

func (t *Tx) execAll(ctx context.Context, names ...string) error {
	for _, name := range names {
		if _, err := t.exec(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) openFollowed(ctx context.Context) error {
	if _, err := t.exec(ctx, "follow_open"); err != nil {
		return fmt.Errorf("read every row of the followed table: %w", err)
	}
	return nil
}
