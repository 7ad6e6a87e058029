// Package followstore keeps a graph in step with a table of the application's own. Triggers on that
// table note which baskets or pairs were written, and an update reads those afresh.
package followstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A Follower keeps one update in step with the followed table.
type Follower struct {
	Definition
	Name string // that the table has now
	// Directed is what the next load makes of that setting, if anything.
	Directed *bool

	tx    *store.Tx
	state store.State
	// fingerprints are those of the parts at the last update. One changes whenever rows may have come
	// or gone without a trigger firing.
	fingerprints []string
	loaded       bool // the graph holds this table, and not what it replaces
	noted        bool
	derived      bool // there is a view follow_all_rows
	plainKey     bool // equal keys have the same text
	guarded      bool // the condition has raised an error, so it is tried on each row apart
	parts        []tablePart
	names        []string // all that the tables have had
}

// A tablePart is a table that is read, or one of its partitions.
type tablePart struct {
	Name, Fingerprint string
	Durable, Watched  bool
	SeesReplication   bool
	Indexed, Empty    bool
	Referenced        bool // only the condition reads it
}

// Open returns nil if the graph follows no table.
func Open(ctx context.Context, tx *store.Tx, state store.State) (*Follower, error) {
	f := &Follower{tx: tx, state: state}
	found, err := store.Scan(ctx, tx, queries.FollowState, []any{pgx.Identifier{tx.Schema()}.Sanitize()},
		&f.Definition, &f.Name, &f.fingerprints, &f.Directed, &f.loaded, &f.noted, &f.derived, &f.plainKey)
	if !found || err != nil {
		return nil, err
	}
	return f, nil
}

// Check fails with ErrFollowBroken unless the triggers see every write. The methods below need it first.
func (f *Follower) Check(ctx context.Context) (err error) {
	f.parts, err = f.readParts(ctx)
	if err != nil {
		return err
	}
	broken := func(format, name string) error {
		return fmt.Errorf("%w: %s; run follow again to reload it, or unfollow", fault.ErrFollowBroken, fmt.Sprintf(format, name))
	}
	if len(f.parts) == 0 {
		return broken("%s, or something that rrwd reads from it, was dropped", f.Table)
	}
	var name string
	var taken bool
	f.names = nil
	err = store.ForEach(ctx, f.tx, queries.FollowNames, nil, []any{&name, &taken}, func() error {
		f.names = append(f.names, name)
		if taken {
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

func (f *Follower) readParts(ctx context.Context) ([]tablePart, error) {
	return store.All(ctx, f.tx, pgx.RowToStructByPos[tablePart], queries.FollowParts, pgx.Identifier{f.tx.Schema()}.Sanitize())
}

// Indexed reports whether a basket or a pair can be read without a scan of the table.
func (f *Follower) Indexed() bool {
	return !slices.ContainsFunc(f.parts, func(part tablePart) bool { return !part.Indexed })
}

// NeedsLoad reports whether the graph may differ from the table by more than the triggers noted.
func (f *Follower) NeedsLoad() bool {
	if !f.Loaded() {
		return true
	}
	// Only follow_all_rows tells how the baskets of a referenced row spell its key.
	unknownBaskets := f.noted && f.referenced() && !f.plainKey && !f.derived
	missesReplication := slices.ContainsFunc(f.parts, func(part tablePart) bool { return !part.SeesReplication })
	// New settings may keep baskets that have expired.
	was, is := f.state.Built, f.state.Settings
	revives := !f.Edges() && was.MaxAge > 0 && (is.MaxAge == 0 || is.MaxAge > was.MaxAge || is.Clock != was.Clock)
	return !accountsFor(f.fingerprints, f.parts) || missesReplication || revives || unknownBaskets
}

// Loaded reports whether the graph has been loaded from the table, so that a further load is a reload.
func (f *Follower) Loaded() bool { return f.loaded && f.state.Built != nil }

// Noted reports whether any basket or pair waits to be read.
func (f *Follower) Noted() bool { return f.noted }

func (f *Follower) referenced() bool {
	return slices.ContainsFunc(f.parts, func(part tablePart) bool { return part.Referenced })
}

// DeferDirection keeps a value of the setting directed, or with nil none, until the next load.
func DeferDirection(ctx context.Context, tx *store.Tx, directed *bool) error {
	return store.Exec(ctx, tx, queries.FollowSetDirection, directed)
}

// accountsFor reports whether the parts are those that have the fingerprints, and perhaps new, empty ones.
func accountsFor(fingerprints []string, parts []tablePart) bool {
	known := 0
	for _, part := range parts {
		if _, found := slices.BinarySearch(fingerprints, part.Fingerprint); found {
			known++
		} else if !part.Empty {
			return false
		}
	}
	return fingerprints != nil && known == len(fingerprints)
}

func fingerprintsOf(parts []tablePart) []string {
	fingerprints := make([]string, len(parts))
	for i, part := range parts {
		fingerprints[i] = part.Fingerprint
	}
	slices.Sort(fingerprints)
	return fingerprints
}

// remember stores what the table was like when the update read it.
func (f *Follower) remember(ctx context.Context, fingerprints []string) error {
	return store.Exec(ctx, f.tx, queries.FollowSetMarks, fingerprints, f.names)
}

// rememberAfterReading is remember, unless a partition was attached meanwhile. That may have been read in
// part, and may be gone next time.
func (f *Follower) rememberAfterReading(ctx context.Context) error {
	fingerprints := fingerprintsOf(f.parts)
	after, err := f.readParts(ctx)
	if err != nil {
		return err
	}
	if !accountsFor(fingerprints, after) {
		fingerprints = nil
	}
	return f.remember(ctx, fingerprints)
}
