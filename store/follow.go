package store

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrFollowBroken means that the followed table, or its triggers, are gone or switched off, or that
// its condition raises an error on a row.
var ErrFollowBroken = errors.New("the graph can no longer follow its table")

// A Follower keeps one update in step with the followed table.
type Follower struct {
	FollowedTable
	Name string // that the table has now

	tx       *Tx
	marks    []string // as of the last update
	directed *bool    // what the next load makes of that setting, if anything
	noted    bool
	parts    []tablePart
}

// A tablePart is a table that is read, or one of its partitions.
type tablePart struct {
	Name, Mark                       string
	Durable, Watched, Indexed, Empty bool
}

// Follower returns nil if the graph follows no table.
func (t *Tx) Follower(ctx context.Context) (*Follower, error) {
	f := &Follower{tx: t}
	err := t.tx.QueryRow(ctx, t.store.queries["follow_state"]).Scan(&f.FollowedTable, &f.Name, &f.marks, &f.directed, &f.noted)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return f, err
}

// Check fails with [ErrFollowBroken] unless the triggers see every write. The methods below need it first.
func (f *Follower) Check(ctx context.Context) (err error) {
	if f.parts, err = f.readParts(ctx); err != nil {
		return err
	}
	broken := func(format, name string) error {
		return fmt.Errorf("%w: %s; run follow again to reload it, or unfollow", ErrFollowBroken, fmt.Sprintf(format, name))
	}
	if len(f.parts) == 0 {
		return broken("%s, or something that rrwd reads from it, was dropped", f.Table)
	}
	for _, part := range f.parts {
		if !part.Durable {
			return broken("%s is now foreign or unlogged", part.Name)
		}
		if !part.Watched {
			return broken("the triggers on %s are missing or disabled", part.Name)
		}
	}
	return nil
}

func (f *Follower) readParts(ctx context.Context) ([]tablePart, error) {
	rows, _ := f.tx.tx.Query(ctx, f.tx.store.queries["follow_parts"], pgx.Identifier{f.tx.store.schema}.Sanitize())
	return pgx.CollectRows(rows, pgx.RowToStructByPos[tablePart])
}

// Indexed reports whether a basket or a pair can be read without a scan of the table.
func (f *Follower) Indexed() bool {
	return !slices.ContainsFunc(f.parts, func(part tablePart) bool { return !part.Indexed })
}

// NeedsLoad reports whether the graph may differ from the table by more than the triggers noted.
func (f *Follower) NeedsLoad() bool { return f.tx.Built == nil || !accountsFor(f.marks, f.parts) }

// DeferDirection gives the setting directed back the value that the stored edges have, and leaves
// its change to [Follower.AdoptDirection].
func (t *Tx) DeferDirection(ctx context.Context, stored bool) error {
	var wanted *bool
	if t.Edges > 0 && t.Settings.Directed != stored {
		wanted, t.Settings.Directed = new(t.Settings.Directed), stored
	}
	if _, err := t.exec(ctx, "follow_set_direction", wanted); err != nil {
		return err
	}
	return t.SaveSettings(ctx)
}

// AdoptDirection makes the change of the setting directed that waits for the load, if one does.
func (f *Follower) AdoptDirection(ctx context.Context) error {
	if f.directed == nil {
		return nil
	}
	f.tx.Settings.Directed = *f.directed
	_, err := f.tx.exec(ctx, "follow_set_direction", nil)
	return err
}

// accountsFor reports whether the parts are those that were marked, and perhaps new, empty ones.
func accountsFor(marks []string, parts []tablePart) bool {
	known := 0
	for _, part := range parts {
		if _, found := slices.BinarySearch(marks, part.Mark); found {
			known++
		} else if !part.Empty {
			return false
		}
	}
	return marks != nil && known == len(marks)
}

func marksOf(parts []tablePart) []string {
	marks := make([]string, len(parts))
	for i, part := range parts {
		marks[i] = part.Mark
	}
	slices.Sort(marks)
	return marks
}

// QueueNoted queues what the table now holds for each basket or pair that the triggers noted.
func (f *Follower) QueueNoted(ctx context.Context) error {
	if !f.noted {
		_, err := f.tx.exec(ctx, "follow_set_marks", marksOf(f.parts))
		return err
	}
	return f.read(ctx, !f.Indexed(), func() error {
		_, err := f.tx.tx.Exec(ctx, f.tx.store.render("follow_take",
			struct{ Edges, BothWays bool }{f.Edges(), f.Edges() && !f.tx.Settings.Directed}))
		return err
	})
}

// Rows yields each usable row of the table, with a basket as its Source and an item as its Target.
// It drops the notes first, so a write is in these rows, or stays noted, or both.
func (f *Follower) Rows(ctx context.Context) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		more, unusable := true, false
		err := f.read(ctx, true, func() error {
			if _, err := f.tx.exec(ctx, "follow_forget"); err != nil {
				return err
			}
			err := f.tx.each(ctx, ownWrites, f.tx.store.queries["follow_load"], nil, func(row [][]byte) {
				if row[0][0] == 0 {
					unusable = true
				} else if more {
					more = yield(followedRow(row[1:]), nil)
				}
			})
			if err == nil && unusable {
				_, err = f.tx.exec(ctx, "follow_count_skipped", f.Edges())
			}
			return err
		})
		if err != nil && more {
			yield(Change{}, err)
		}
	}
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

// read runs work on the table, with plans that scan it or else look keys up, and stores its marks.
func (f *Follower) read(ctx context.Context, scan bool, work func() error) error {
	err := f.tx.enterFollowed(ctx)
	if err == nil && scan {
		_, err = f.tx.exec(ctx, "follow_scan")
	}
	if err == nil {
		err = f.explainCondition(work())
	}
	if err != nil {
		return err
	}
	restore := []string{"follow_leave", "tune"}
	if f.tx.distributed {
		restore = append(restore, "tune_coordinator")
	}
	for _, name := range restore {
		if _, err := f.tx.exec(ctx, name); err != nil {
			return err
		}
	}
	// A partition that was attached meanwhile may have been read in part, and may be gone next time.
	marks := marksOf(f.parts)
	after, err := f.readParts(ctx)
	if err != nil {
		return err
	}
	if !accountsFor(marks, after) {
		marks = nil
	}
	_, err = f.tx.exec(ctx, "follow_set_marks", marks)
	return err
}

// explainCondition names the condition if it is what failed. The rest of follow_rows raises no error
// on any row.
func (f *Follower) explainCondition(err error) error {
	const dataException, raisedByFunction = "22", "P0" // classes of SQLSTATE
	if state := sqlState(err); f.Where == "" || !strings.HasPrefix(state, dataException) && !strings.HasPrefix(state, raisedByFunction) {
		return err
	}
	return fmt.Errorf("%w: the condition %q fails on a row of %s: %w; change that row, or replace the graph and follow with another condition",
		ErrFollowBroken, f.Where, f.Name, err)
}

func (t *Tx) enterFollowed(ctx context.Context) error {
	if _, err := t.exec(ctx, "follow_enter"); err != nil {
		return fmt.Errorf("read every row of the followed table: %w", err)
	}
	return nil
}
