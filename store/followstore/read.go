package followstore

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// query fills in a template that reads the table, for a graph that is directed or not.
func (f *Follower) query(text sql.Query, directed bool) sql.Query {
	return render(text, struct{ Edges, BothWays, Timed, WeighsBaskets, Referenced, NotesParents, Derived, Guarded bool }{
		f.Edges(), f.Edges() && !directed, f.Time != "", !f.Edges() && f.Weight != "", f.referenced(), f.notesParents, f.hasAllRows, f.guarded,
	})
}

// QueueNoted queues what the table now holds for each basket or pair that the triggers noted. It
// returns the ends of those pairs that nothing but an edge keeps in the graph.
func (f *Follower) QueueNoted(ctx context.Context) (looseEnds []rrw.ID, err error) {
	if !f.noted {
		return nil, f.remember(ctx, fingerprintsOf(f.parts))
	}
	if f.notesParents {
		if err := f.write(ctx, false, queries.FollowNoteChildren.On(f.objects)); err != nil {
			return nil, err
		}
	}
	err = f.withGuard(func() error {
		return f.write(ctx, !f.Indexed(), f.query(queries.FollowTake, f.state.Settings.Directed))
	})
	if err == nil && f.Edges() {
		var key string
		err = store.ForEach(ctx, f.tx, queries.FollowLooseEnds, nil, []any{&key}, func() error {
			looseEnds = append(looseEnds, rrw.KeyID(key))
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return looseEnds, f.rememberAfterReading(ctx)
}

// ForgetNotes deletes the notes before a load. It must come before [Follower.Rows], so that every write is
// among those rows, or is still noted, or both.
func (f *Follower) ForgetNotes(ctx context.Context) error {
	return f.write(ctx, false, f.query(queries.FollowForget, false))
}

// Rows yields each usable row of the table, with a basket as its Source and an item as its Target.
func (f *Follower) Rows(ctx context.Context) iter.Seq2[store.Change, error] {
	return seq.Pushed(func(yield func(store.Change) bool) error { return f.load(ctx, func(row store.Change) { yield(row) }) })
}

func (f *Follower) load(ctx context.Context, use func(store.Change)) error {
	if f.Where != "" {
		// Rows cannot be taken back, so a dry run finds out first whether the condition needs its guard.
		err := f.withGuard(func() error {
			return f.read(ctx, func() error {
				return store.Exec(ctx, f.tx, "EXPLAIN (ANALYZE, TIMING false) "+f.query(queries.FollowLoad, false))
			})
		})
		if err != nil {
			return err
		}
	}
	skips := false
	err := f.read(ctx, func() error {
		return f.tx.EachRaw(ctx, store.OwnWrites, f.query(queries.FollowLoad, false), nil, func(values [][]byte) {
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
	return f.rememberAfterReading(ctx)
}

// loadSkipped fills follow_skipped. It reads the rows and then copies them back, because a single
// statement that wrote them would keep the followed table locked until the update ends.
func (f *Follower) loadSkipped(ctx context.Context) error {
	type skipped struct {
		bucket, rows   int64
		source, target *string
		due            *time.Time
	}
	var all []skipped
	err := f.withGuard(func() error {
		var s skipped
		all = nil
		return f.read(ctx, func() error {
			return store.ForEach(ctx, f.tx, f.query(queries.FollowLoadSkipped, false), nil, []any{&s.bucket, &s.rows, &s.source, &s.target, &s.due}, func() error {
				all = append(all, s)
				return nil
			})
		})
	})
	if err != nil {
		return err
	}
	return store.Copy(ctx, f.tx, "follow_skipped", "bucket row_count source target due_at", seq.Of(all), func(s skipped) []any {
		return []any{s.bucket, s.rows, s.source, s.target, s.due}
	})
}

// postgresEpoch is the start of the year 2000, from which the binary form of a time counts.
const postgresEpoch = 946_684_800_000_000

func followedRow(row [][]byte) store.Change {
	c := store.Change{Source: string(row[0]), Target: string(row[1]), Weight: math.Float64frombits(binary.BigEndian.Uint64(row[2]))}
	if row[3] != nil {
		c.At = time.UnixMicro(int64(binary.BigEndian.Uint64(row[3])) + postgresEpoch)
	}
	return c
}

// withGuard runs work. If that fails and the user's condition may be the cause, it runs work again with
// the condition evaluated on each row separately, which is many times slower. Nothing else in follow_rows
// can raise an error on a row.
func (f *Follower) withGuard(work func() error) error {
	err := work()
	state := store.SQLState(err)
	if f.Where == "" || f.guarded || !mayBeTheCondition(err) {
		return err
	}
	if f.hasAllRows {
		f.guarded = true
		return work()
	}
	const dataException, raisedByFunction = "22", "P0" // classes of SQLSTATE
	if !strings.HasPrefix(state, dataException) && !strings.HasPrefix(state, raisedByFunction) {
		return err
	}
	return fmt.Errorf("%w: the condition %q fails on a row of %s: %w; print the SQL of follow and run it again, and such rows count as unusable",
		fault.ErrFollowBroken, f.Where, f.Name, err)
}

// mayBeTheCondition reports whether an error is the server's, and no cancellation.
func mayBeTheCondition(err error) bool {
	state := store.SQLState(err)
	return state != "" && !strings.HasPrefix(state, "57")
}
