package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// ErrFollowBroken means that the followed table, or its triggers, are gone or switched off, or that
// another table has taken its name.
var ErrFollowBroken = errors.New("the graph can no longer follow its table")

// A Follower keeps one update in step with the followed table.
type Follower struct {
	FollowedTable
	Name string // that the table has now

	tx       *Tx
	marks    []string // as of the last update
	directed *bool    // what the next load makes of that setting, if anything
	loaded   bool     // the graph holds this table, and not what it replaces
	noted    bool
	derived  bool // there is a view follow_all_rows
	plainKey bool // equal keys have the same text
	guarded  bool // the condition has raised an error, so it is tried on each row apart
	parts    []tablePart
	names    []string // all that the tables have had
}

// A tablePart is a table that is read, or one of its partitions.
type tablePart struct {
	Name, Mark       string
	Durable, Watched bool
	SeesReplication  bool
	Indexed, Empty   bool
	Referenced       bool // only the condition reads it
}

// Follower returns nil if the graph follows no table.
func (t *Tx) Follower(ctx context.Context) (*Follower, error) {
	f := &Follower{tx: t}
	err := t.tx.QueryRow(ctx, t.store.queries["follow_state"], pgx.Identifier{t.store.schema}.Sanitize()).Scan(
		&f.FollowedTable, &f.Name, &f.marks, &f.directed, &f.loaded, &f.noted, &f.derived, &f.plainKey)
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
	var name string
	var taken bool
	f.names = nil
	err = f.tx.forEachRow(ctx, f.tx.store.queries["follow_names"], []any{&name, &taken}, func() error {
		if f.names = append(f.names, name); taken {
			return broken("another table has taken the name %s, and the triggers are on the old one", name)
		}
		return nil
	})
	if err != nil {
		return err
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

func (t *Tx) forEachRow(ctx context.Context, query string, into []any, use func() error) error {
	return t.alone(func() error {
		rows, _ := t.tx.Query(ctx, query)
		_, err := pgx.ForEachRow(rows, into, use)
		return err
	})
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
func (f *Follower) NeedsLoad() bool {
	// Only follow_all_rows tells how the baskets of a referenced row spell its key.
	unknownBaskets := f.noted && f.referenced() && !f.plainKey && !f.derived
	return !f.Loaded() || !accountsFor(f.marks, f.parts) || !f.SeesReplication() || f.revives() || unknownBaskets
}

// Loaded reports whether the graph has been loaded from the table, so that a further load is a reload.
func (f *Follower) Loaded() bool { return f.loaded && f.tx.Built != nil }

// Noted reports whether any basket or pair waits to be read.
func (f *Follower) Noted() bool { return f.noted }

// SeesReplication reports whether the triggers fire for replicated writes too.
func (f *Follower) SeesReplication() bool {
	return !slices.ContainsFunc(f.parts, func(part tablePart) bool { return !part.SeesReplication })
}

func (f *Follower) referenced() bool {
	return slices.ContainsFunc(f.parts, func(part tablePart) bool { return part.Referenced })
}

// revives reports whether the settings may now keep baskets that have expired.
func (f *Follower) revives() bool {
	was, is := f.tx.Built, f.tx.Settings
	return !f.Edges() && was.MaxAge > 0 && (is.MaxAge == 0 || is.MaxAge > was.MaxAge || is.Clock != was.Clock)
}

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

// mark stores what the table was like when the update read it.
func (f *Follower) mark(ctx context.Context, marks []string) error {
	_, err := f.tx.exec(ctx, "follow_set_marks", marks, f.names)
	return err
}

// markAfterReading is mark, unless a partition was attached meanwhile. That may have been read in
// part, and may be gone next time.
func (f *Follower) markAfterReading(ctx context.Context) error {
	marks := marksOf(f.parts)
	after, err := f.readParts(ctx)
	if err != nil {
		return err
	}
	if !accountsFor(marks, after) {
		marks = nil
	}
	return f.mark(ctx, marks)
}
