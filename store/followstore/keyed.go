package followstore

import (
	"context"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A keyedPlan describes a followed table in which each row stands alone under a unique key. Its names are quoted for SQL.
type keyedPlan struct {
	Objects, Trigger string // these begin the names of what is made in the graph's schema, and on the table
	Table            string
	Key              userColumn
	Read             []string

	columns []userColumn
}

// newKeyedPlan looks up a table and the columns that are read, of which the first is the key.
func newKeyedPlan(ctx context.Context, db *store.DB, objects, table string, columns ...string) (keyedPlan, error) {
	p := keyedPlan{Objects: objects, Trigger: triggerPrefix(db, objects)}
	err := withCatalog(ctx, db, func(c catalog) error {
		t, err := c.table(ctx, table)
		if err != nil {
			return err
		}
		for _, name := range columns {
			column, err := t.column(name)
			if err := fault.First(err, column.checkStored()); err != nil {
				return err
			}
			p.columns, p.Read = append(p.columns, column), append(p.Read, column.Name)
		}
		p.Table, p.Key = t.Name, p.columns[0]
		return c.checkUnique(ctx, t, p.Key)
	})
	return p, err
}

func (c catalog) checkUnique(ctx context.Context, t userTable, key userColumn) error {
	var unique bool
	_, err := store.Scan(ctx, c.db, queries.FollowUnique, []any{t.oid, []int16{key.Number}}, &unique)
	return fault.First(err, fault.Require(unique, "the key must be unique: CREATE UNIQUE INDEX ON %s (%s)", t.shortName, key.Name))
}
