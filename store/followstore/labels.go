package followstore

import (
	"context"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A LabelDefinition says where labels are. The root package's FollowedLabels describes its fields.
type LabelDefinition struct {
	Table string `json:"table"`
	Key   string `json:"key"`
	Label string `json:"label"`
}

// Validate reports a missing column.
func (d LabelDefinition) Validate() error {
	return fault.Require(d.Key != "" && d.Label != "", "name the columns key and label")
}

// LabelDDL returns the statements that make the graph follow a table of labels. Unless replace is set,
// they fail if it has other labels.
func LabelDDL(ctx context.Context, db *store.DB, d LabelDefinition, replace bool) (string, error) {
	if err := d.Validate(); err != nil {
		return "", err
	}
	p, err := newKeyedPlan(ctx, db, labelObjects, d.Table, d.Key, d.Label)
	if err != nil {
		return "", err
	}
	return renderFor(db, queries.FollowLabelDDL, struct {
		keyedPlan
		Label                   userColumn
		Definition, LockTimeout string
		Replace                 bool
	}{p, p.columns[1], jsonLiteral(d), lockTimeout, replace}) + "\n", nil
}

// StartLabels runs the statements of [LabelDDL], and checks that updates can read the table.
func StartLabels(ctx context.Context, tx *store.Tx, ddl string) error {
	return start(ctx, tx, ddl, labelObjects)
}

// A LabelFollower keeps one update in step with the followed table of labels.
type LabelFollower struct {
	LabelDefinition
	watch
	noted bool
}

// OpenLabels returns nil if the graph follows no table of labels.
func OpenLabels(ctx context.Context, tx *store.Tx) (*LabelFollower, error) {
	f := &LabelFollower{watch: watch{reader: reader{tx}, objects: labelObjects}}
	found, err := store.Scan(ctx, tx, queries.FollowLabelState, nil, &f.LabelDefinition, &f.Name, &f.fingerprints, &f.noted)
	if !found || err != nil {
		return nil, err
	}
	f.givenName = f.Table
	return f, nil
}

// UpdateLabels makes the labels equal to their followed table, if there is one, and reports whether it read all of that.
func UpdateLabels(ctx context.Context, tx *store.Tx) (loaded bool, err error) {
	f, err := OpenLabels(ctx, tx)
	if f == nil || err != nil {
		return false, err
	}
	if err := f.Check(ctx); err != nil {
		return false, err
	}
	switch loaded = f.missedWrites(); {
	case loaded:
		err = f.write(ctx, true, render(queries.FollowLabelLoad, nil))
	case f.noted:
		err = f.write(ctx, false, render(queries.FollowLabelTake, nil))
	default:
		return false, f.remember(ctx, fingerprintsOf(f.parts))
	}
	if err != nil {
		return false, err
	}
	return loaded, f.rememberAfterReading(ctx)
}

// CountLabels returns the number of keys that have a label.
func CountLabels(ctx context.Context, db *store.DB) (count int64, err error) {
	_, err = store.Scan(ctx, db, queries.FollowLabelCount, nil, &count)
	return count, err
}

// compareLabels says how the labels differ from their followed table, apart from what waits for the next update.
func compareLabels(ctx context.Context, tx *store.Tx) ([]string, error) {
	f, err := OpenLabels(ctx, tx)
	if f == nil || err != nil {
		return nil, err
	}
	return f.compare(ctx, "labels", func() (int64, error) { return f.count(ctx, queries.FollowLabelDifferences) })
}
