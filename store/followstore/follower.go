// Package followstore keeps a graph in step with a table of the application's own. Triggers on that
// table note which baskets or pairs were written, and an update reads those afresh.
package followstore

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/store"
)

// A Follower keeps one update in step with the followed table.
type Follower struct {
	Definition
	watch
	// Directed is the value that the setting directed takes at the next load, or nil if it stays.
	Directed *bool

	state        store.State
	loaded       bool // the graph holds this table, and not what it replaces
	noted        bool
	hasAllRows   bool // there is a view follow_all_rows
	notesParents bool // the triggers of other tables note their own keys, which follow_children resolves
	plainKey     bool // equal keys have the same text
	guarded      bool // the condition has raised an error, so it is tried on each row apart
}

// Open returns nil if the graph follows no table.
func Open(ctx context.Context, tx *store.Tx, state store.State) (*Follower, error) {
	f := &Follower{watch: watch{reader: reader{tx}, objects: graphObjects}, state: state}
	found, err := store.Scan(ctx, tx, queries.FollowState, []any{pgx.Identifier{tx.Schema()}.Sanitize()},
		&f.Definition, &f.Name, &f.fingerprints, &f.Directed, &f.loaded, &f.noted, &f.hasAllRows, &f.notesParents, &f.plainKey)
	if !found || err != nil {
		return nil, err
	}
	f.givenName = f.Table
	return f, nil
}

// NeedsLoad reports whether the graph may differ from the table by more than the triggers noted.
func (f *Follower) NeedsLoad() bool {
	if !f.Loaded() {
		return true
	}
	// Only follow_all_rows tells how the baskets of a referenced row spell its key.
	unknownBaskets := f.noted && f.referenced() && !f.plainKey && !f.hasAllRows
	return f.missedWrites() || !f.Edges() && revivesBaskets(f.state) || unknownBaskets
}

// revivesBaskets reports whether max_age has grown or the clock has changed, so that baskets that have expired may count again.
func revivesBaskets(state store.State) bool {
	was, is := state.Built, state.Settings
	return was.MaxAge > 0 && (is.MaxAge == 0 || is.MaxAge > was.MaxAge || is.Clock != was.Clock)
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
