package followstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// These begin the names of the view, the trigger function and the row of state of each kind of followed table.
const (
	graphObjects   = "follow"
	labelObjects   = "follow_label"
	messageObjects = "follow_message"
)

// A watch tells whether the triggers have seen all that happened to a followed table and its parents.
type watch struct {
	reader
	Name string // the table's present name

	givenName string
	objects   string // one of the constants above
	// fingerprints are those of the table's parts at the last update, in order. A fingerprint changes whenever
	// rows may have come or gone without a trigger firing.
	fingerprints []string
	parts        []tablePart
	names        []string // every name that the tables have had
}

// A tablePart is a table that is read, or one of its partitions.
type tablePart struct {
	Name, Fingerprint string
	Durable, Watched  bool
	SeesReplication   bool
	Indexed, Empty    bool
	Referenced        bool // it is a parent
}

// Check fails with ErrFollowBroken unless the triggers see every write. The methods below need it first.
func (w *watch) Check(ctx context.Context) (err error) {
	w.parts, err = w.readParts(ctx)
	if err != nil {
		return err
	}
	broken := func(format, name string) error {
		return fmt.Errorf("%w: %s; run follow again to reload it, or unfollow", fault.ErrFollowBroken, fmt.Sprintf(format, name))
	}
	if len(w.parts) == 0 {
		return broken("%s, or something that rrwd reads from it, was dropped", w.givenName)
	}
	var name string
	var taken bool
	w.names = nil
	err = store.ForEach(ctx, w.tx, queries.FollowNames.On(w.objects), nil, []any{&name, &taken}, func() error {
		w.names = append(w.names, name)
		if taken {
			return broken("another table has taken the name %s, and the triggers are on the old one", name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, part := range w.parts {
		if !part.Durable {
			return broken("%s is now foreign or unlogged", part.Name)
		}
		if !part.Watched {
			return broken("the triggers on %s are missing or disabled", part.Name)
		}
	}
	return nil
}

func (w *watch) readParts(ctx context.Context) ([]tablePart, error) {
	return store.All(ctx, w.tx, pgx.RowToStructByPos[tablePart], queries.FollowParts.On(w.objects), pgx.Identifier{w.tx.Schema()}.Sanitize())
}

// Indexed reports whether a basket or a pair can be read without a scan of the table.
func (w *watch) Indexed() bool {
	return !slices.ContainsFunc(w.parts, func(part tablePart) bool { return !part.Indexed })
}

// missedWrites reports whether rows may have come or gone without a trigger firing.
func (w *watch) missedWrites() bool {
	return !partsUnchanged(w.fingerprints, w.parts) || slices.ContainsFunc(w.parts, func(part tablePart) bool { return !part.SeesReplication })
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
func (w *watch) remember(ctx context.Context, fingerprints []string) error {
	return store.Exec(ctx, w.tx, queries.FollowSetFingerprints.On(w.objects), fingerprints, w.names)
}

// rememberAfterReading stores the fingerprints after the table was read. If a partition was attached
// meanwhile, only some of its rows may have been read, so it stores none, and the next update loads the
// table.
func (w *watch) rememberAfterReading(ctx context.Context) error {
	fingerprints := fingerprintsOf(w.parts)
	after, err := w.readParts(ctx)
	if err != nil {
		return err
	}
	if !partsUnchanged(fingerprints, after) {
		fingerprints = nil
	}
	return w.remember(ctx, fingerprints)
}
