package followstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A Definition says where baskets or edges are. The root package's FollowedTable describes its fields.
type Definition struct {
	Table  string `json:"table"`
	Basket string `json:"basket,omitempty"`
	Item   string `json:"item,omitempty"`
	Time   string `json:"time,omitempty"`
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	Weight string `json:"weight,omitempty"`
	Where  string `json:"where,omitempty"`
}

// Validate reports a set of columns that is neither that of baskets nor that of edges.
func (f Definition) Validate() error {
	baskets := f.Basket != "" && f.Item != "" && f.Source+f.Target+f.Weight == ""
	edges := f.Source != "" && f.Target != "" && f.Basket+f.Item+f.Time == ""
	return fault.Require(baskets || edges, "name the columns basket, item and perhaps time, or else source, target and perhaps weight")
}

// Edges reports whether the table holds edges rather than baskets.
func (f Definition) Edges() bool { return f.Source != "" }

// A plan is a [Definition] as the catalog knows it. Its names are quoted for SQL.
type plan struct {
	Table, Where                 string
	Edges                        bool
	Source, Target, Weight, Time userColumn  // a basket is a source, and an item a target
	Tables                       []userTable // that get triggers
}

type userTable struct {
	Name        string
	Keys, Read  []string // the columns that triggers note, and all columns that are read
	Partitioned bool

	oid       uint32
	shortName string // as PostgreSQL prints it
	columns   []userColumn
}

// QuotedKeys are the keys as PL/pgSQL needs them, which reserves more words than SQL.
func (t userTable) QuotedKeys() []string {
	quoted := make([]string, len(t.Keys))
	for i, key := range t.Keys {
		quoted[i] = key
		if !strings.HasPrefix(key, `"`) {
			quoted[i] = `"` + key + `"`
		}
	}
	return quoted
}

// A keysFunction takes a row of each of some tables, and returns their keys.
type keysFunction struct {
	Tables []string
	Body   string // as PostgreSQL prints it
}

// Partitioned returns the function for those tables that are partitioned, or nil if none is.
func (p *plan) Partitioned() *keysFunction {
	var tables, fields []string
	for _, t := range p.Tables {
		if t.Partitioned {
			tables = append(tables, t.Name)
			for _, key := range t.Keys {
				fields = append(fields, fmt.Sprintf("($%d).%s", len(tables), key))
			}
		}
	}
	if tables == nil {
		return nil
	}
	return &keysFunction{tables, "RETURN ROW(" + strings.Join(fields, ", ") + ")"}
}

type userColumn struct {
	Number     int16
	Plain      string // the name without quotes
	Name, Type string // a domain's is that of its base
	Virtual    bool
}

// KeyType is the type that notes of the column have. It holds any value of the types that mix with it.
func (c userColumn) KeyType() string {
	return cmp.Or(map[string]string{"smallint": "bigint", "integer": "bigint", "character varying": "text"}[c.Type], c.Type)
}

// newPlan looks a table up, and refuses what triggers could not keep up with.
func newPlan(ctx context.Context, db *store.DB, f Definition) (*plan, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	tx, err := db.Pool().Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback(ctx) // which drops the probe
	p := &plan{Where: f.Where, Edges: f.Edges()}
	catalog := catalog{db.In(tx)}
	err = catalog.findColumns(ctx, p, f)
	if err == nil {
		err = catalog.checkCondition(ctx, p)
	}
	// These classes are mistakes in the user's SQL.
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"0A", "22", "42"}, pgErr.Code[:2]) {
		return nil, fmt.Errorf("%w: %s", fault.ErrInvalid, pgErr.Message)
	}
	return p, err
}

// A catalog asks about the user's tables, inside a transaction.
type catalog struct{ db *store.DB }

func (c catalog) table(ctx context.Context, name string) (t userTable, err error) {
	var problem string
	found, err := store.Scan(ctx, c.db, queries.FollowTable, []any{name}, &t.oid, &t.Name, &t.shortName, &t.Partitioned, &problem)
	if err == nil && !found {
		return t, fmt.Errorf("%w: the database has no table %q", fault.ErrInvalid, name)
	}
	if err := fault.First(err, fault.Require(problem == "", "%s cannot be followed: %s", t.shortName, problem)); err != nil {
		return t, err
	}
	t.columns, err = store.All(ctx, c.db, pgx.RowToStructByPos[userColumn], queries.FollowColumns, t.oid)
	return t, err
}

// column finds a column by its exact name, or else as SQL would. It must have one of the types, if
// any are given.
func (t userTable) column(name string, types ...string) (userColumn, error) {
	if name == "" {
		return userColumn{}, nil
	}
	var names []string
	var found userColumn
	for _, c := range t.columns {
		if c.Plain == name || found.Name == "" && (c.Plain == strings.ToLower(name) || c.Name == name) {
			found = c
		}
		names = append(names, c.Name)
	}
	return found, fault.First(
		fault.Require(found.Name != "", "%s has no column %q, only %s", t.shortName, name, strings.Join(names, ", ")),
		fault.Require(len(types) == 0 || slices.Contains(types, found.Type),
			"column %s has the type %s, and needs one of: %s", found.Name, found.Type, strings.Join(types, ", ")))
}

func (c catalog) findColumns(ctx context.Context, p *plan, f Definition) error {
	t, err := c.table(ctx, f.Table)
	if err != nil {
		return err
	}
	var failed [4]error
	p.Source, failed[0] = t.column(cmp.Or(f.Source, f.Basket))
	p.Target, failed[1] = t.column(cmp.Or(f.Target, f.Item))
	p.Weight, failed[2] = t.column(f.Weight, "double precision", "real", "numeric", "bigint", "integer", "smallint")
	p.Time, failed[3] = t.column(f.Time, "timestamp with time zone", "timestamp without time zone", "date")
	if err := fault.First(fault.First(failed[:]...), fault.Require(p.Source != p.Target, "column %s is named twice", p.Source.Name)); err != nil {
		return err
	}
	t.Keys = []string{p.Source.Name}
	if p.Edges {
		t.Keys = append(t.Keys, p.Target.Name)
	}
	p.Table, p.Tables = t.Name, []userTable{t}
	if !p.Edges {
		return nil
	}
	var unique bool
	_, err = store.Scan(ctx, c.db, queries.FollowUnique, []any{t.oid, []int16{p.Source.Number, p.Target.Number}}, &unique)
	return fault.First(err,
		fault.Require(p.Source.KeyType() == p.Target.KeyType(), "source and target must have one type, not %s and %s", p.Source.Type, p.Target.Type),
		fault.Require(unique, "an edge table needs a unique pair: CREATE UNIQUE INDEX ON %s (%s, %s)", t.shortName, p.Source.Name, p.Target.Name))
}
