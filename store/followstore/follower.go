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
	Name string // the table's present name
	// Directed is the value that the setting directed takes at the next load, or nil if it stays.
	Directed *bool

	tx    *store.Tx
	state store.State
	// fingerprints are those of the table's parts at the last update, in order. A fingerprint changes whenever
	// rows may have come or gone without a trigger firing.
	fingerprints []string
	loaded       bool // the graph holds this table, and not what it replaces
	noted        bool
	hasAllRows   bool // there is a view follow_all_rows
	plainKey     bool // equal keys have the same text
	guarded      bool // the condition has raised an error, so it is tried on each row apart
	parts        []tablePart
	names        []string // every name that the tables have had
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
		&f.Definition, &f.Name, &f.fingerprints, &f.Directed, &f.loaded, &f.noted, &f.hasAllRows, &f.plainKey)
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
	unknownBaskets := f.noted && f.referenced() && !f.plainKey && !f.hasAllRows
	missesReplication := slices.ContainsFunc(f.parts, func(part tablePart) bool { return !part.SeesReplication })
	// If max_age has grown or the clock has changed, baskets that have expired may count again.
	was, is := f.state.Built, f.state.Settings
	revives := !f.Edges() && was.MaxAge > 0 && (is.MaxAge == 0 || is.MaxAge > was.MaxAge || is.Clock != was.Clock)
	return !partsUnchanged(f.fingerprints, f.parts) || missesReplication || revives || unknownBaskets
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

// partsUnchanged reports whether every fingerprint is still that of a part, and any other part is empty.
func partsUnchanged(fingerprints []string, parts []tablePart) bool {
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
	return store.Exec(ctx, f.tx, queries.FollowSetFingerprints, fingerprints, f.names)
}

// rememberAfterReading stores the fingerprints after the table was read. If a partition was attached
// meanwhile, only some of its rows may have been read, so it stores none, and the next update loads the
// table.
func (f *Follower) rememberAfterReading(ctx context.Context) error {
	fingerprints := fingerprintsOf(f.parts)
	after, err := f.readParts(ctx)
	if err != nil {
		return err
	}
	if !partsUnchanged(fingerprints, after) {
		fingerprints = nil
	}
	return f.remember(ctx, fingerprints)
}
