package followstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A Definition says where baskets or edges are. The root package's FollowedTable describes its fields.
type Definition struct {
	Table   string `json:"table"`
	Basket  string `json:"basket,omitempty"`
	Item    string `json:"item,omitempty"`
	Time    string `json:"time,omitempty"`
	Source  string `json:"source,omitempty"`
	Target  string `json:"target,omitempty"`
	Weight  string `json:"weight,omitempty"`
	Weights string `json:"weights,omitempty"`
	Where   string `json:"where,omitempty"`
}

// Validate reports a set of columns that is neither that of baskets nor that of edges.
func (f Definition) Validate() error {
	baskets := f.Basket != "" && f.Item != "" && f.Source+f.Target == ""
	edges := f.Source != "" && f.Target != "" && f.Basket+f.Item+f.Time == ""
	return fault.Require(baskets || edges, "name the columns basket, item and perhaps time and weight, or else source, target and perhaps weight")
}

// Edges reports whether the table holds edges rather than baskets.
func (f Definition) Edges() bool { return f.Source != "" }

// A plan is a [Definition] as the catalog knows it. Its names are quoted for SQL.
type plan struct {
	Where                        string
	Filter                       filter // of Where
	Edges                        bool
	Source, Target, Weight, Time userColumn // a basket or a message's id is a source, and an item or an author a target
	Text                         userColumn // of a message
	Main                         userTable
	Parents                      []*userTable
	Links                        []*link // a link comes after those that lead to it

	foreignKeys []*foreignKey // all that can be reached from Main
}

// Tables are those that get triggers.
func (p *plan) Tables() []*userTable { return append([]*userTable{&p.Main}, p.Parents...) }

type userTable struct {
	Name        string
	Number      int      // 0 for the followed table, and from 1 for its parents
	Keys, Read  []string // the columns that triggers note, and all columns that are read
	Partitioned bool

	oid       uint32
	shortName string // as PostgreSQL prints it
	bareName  string // without its schema or quotes
	columns   []userColumn
}

// PlainKeys reports whether the text of the keys is the same in every session.
func (t userTable) PlainKeys() bool {
	return !slices.ContainsFunc(t.columns, func(c userColumn) bool {
		return slices.Contains(t.Keys, c.Name) && !slices.Contains([]string{"bigint", "text", "uuid"}, c.KeyType())
	})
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

// KeysBody is the body of a function that returns the keys of a row, as PostgreSQL prints it.
func (t userTable) KeysBody() string {
	return "RETURN ROW(($1)." + strings.Join(t.Keys, ", ($1).") + ")"
}

type userColumn struct {
	Number     int16
	Plain      string // the name without quotes
	Name, Type string // a domain's is that of its base
	Virtual    bool
	Qualified  string `db:"-"` // the name with that of its table, or of its join
}

func (c userColumn) checkStored() error {
	return fault.Require(!c.Virtual, "column %s is virtual, and triggers cannot read it", c.Name)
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
	p := &plan{Where: f.Where, Edges: f.Edges()}
	return p, withCatalog(ctx, db, func(c catalog) error {
		if err := c.findColumns(ctx, p, f); err != nil {
			return err
		}
		return c.checkCondition(ctx, p)
	})
}

// withCatalog runs work in a transaction that it rolls back, which drops any probe.
func withCatalog(ctx context.Context, db *store.DB, work func(catalog) error) error {
	tx, err := db.Pool().Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx)
	err = work(catalog{db.In(tx)})
	// These classes are mistakes in the user's SQL.
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"0A", "22", "42"}, pgErr.Code[:2]) {
		return fmt.Errorf("%w: %s", fault.ErrInvalid, pgErr.Message)
	}
	return err
}

// A catalog asks about the user's tables, inside a transaction.
type catalog struct{ db *store.DB }

func (c catalog) table(ctx context.Context, name string) (t userTable, err error) {
	var problem string
	found, err := store.Scan(ctx, c.db, queries.FollowTable, []any{name}, &t.oid, &t.Name, &t.shortName, &t.bareName, &t.Partitioned, &problem)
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
	found.Qualified = t.Name + "." + found.Name
	return found, fault.First(
		fault.Require(found.Name != "", "%s has no column %q, only %s", t.shortName, name, strings.Join(names, ", ")),
		fault.Require(len(types) == 0 || slices.Contains(types, found.Type),
			"column %s has the type %s, and needs one of: %s", found.Name, found.Type, strings.Join(types, ", ")))
}

// anyColumn finds a column of the followed table, or one of a parent that is written as parent.column.
func (c catalog) anyColumn(ctx context.Context, p *plan, name string, types ...string) (userColumn, error) {
	table, rest, qualified := cutQualifier(name)
	if _, err := p.Main.column(name); err == nil || !qualified {
		return p.Main.column(name, types...)
	}
	// Like a column, a table is found by its exact name too, since a shell strips the quotes from "Order".placedAt.
	exact, _, _ := strings.Cut(name, ".")
	if _, err := p.findRoute(exact); err == nil || exact == p.Main.bareName {
		table = exact
	}
	if table == p.Main.bareName {
		return p.Main.column(rest, types...)
	}
	l, err := c.join(ctx, p, table)
	if err != nil {
		return userColumn{}, err
	}
	column, err := l.Table.column(rest, types...)
	column.Qualified = l.Alias + "." + column.Name
	return column, err
}

// weightColumn finds the column of weights. If the definition lists a weight for each of its values,
// the column's qualified name is the expression that looks that up.
func (c catalog) weightColumn(ctx context.Context, p *plan, f Definition) (userColumn, error) {
	if f.Weights == "" {
		column, err := c.anyColumn(ctx, p, f.Weight, "double precision", "real", "numeric", "bigint", "integer", "smallint")
		if err != nil && column.Name != "" {
			err = fmt.Errorf("%w; or list weights for its values, such as view=1,purchase=5", err)
		}
		return column, err
	}
	column, err := c.anyColumn(ctx, p, f.Weight)
	if err := fault.First(err, fault.Require(f.Weight != "", "a list of weights needs a weight column, whose values it names")); err != nil {
		return column, err
	}
	cases := ""
	for entry := range strings.SplitSeq(f.Weights, ",") {
		value, number, _ := strings.Cut(entry, "=")
		weight, err := strconv.Atoi(strings.TrimSpace(number))
		when := " WHEN " + store.Literal(strings.TrimSpace(value)) + " THEN "
		if err != nil || weight < 1 || weight > 1_000_000 || strings.Contains(cases, when) {
			return column, fault.Invalid("the weights must give each value one whole number from 1 to a million, as in view=1,purchase=5, and %q does not", entry)
		}
		cases += when + strconv.Itoa(weight)
	}
	column.Qualified = fmt.Sprintf("CASE %s::text%s END", column.Qualified, cases)
	return column, nil
}

var qualifier = regexp.MustCompile(`^(?:"((?:[^"]|"")+)"|([\w$[:^ascii:]]+))\s*\.`)

// cutQualifier splits off the name before a dot, and reads it as SQL would, which folds only ASCII letters.
func cutQualifier(text string) (name, rest string, found bool) {
	match := qualifier.FindStringSubmatch(text)
	if match == nil {
		return "", text, false
	}
	folded := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, match[2])
	return cmp.Or(folded, strings.ReplaceAll(match[1], `""`, `"`)), text[len(match[0]):], true
}

var timeTypes = []string{"timestamp with time zone", "timestamp without time zone", "date"}

// findMain looks up the followed table, and the foreign keys that lead from it.
func (c catalog) findMain(ctx context.Context, p *plan, name string) (t userTable, err error) {
	if p.Main, err = c.table(ctx, name); err == nil {
		p.foreignKeys, err = c.foreignKeys(ctx, p.Main)
	}
	return p.Main, err
}

func (c catalog) findColumns(ctx context.Context, p *plan, f Definition) error {
	t, err := c.findMain(ctx, p, f.Table)
	if err != nil {
		return err
	}
	var failed [4]error
	p.Source, failed[0] = t.column(cmp.Or(f.Source, f.Basket))
	p.Target, failed[1] = t.column(cmp.Or(f.Target, f.Item))
	p.Weight, failed[2] = c.weightColumn(ctx, p, f)
	p.Time, failed[3] = c.anyColumn(ctx, p, f.Time, timeTypes...)
	if err := fault.First(fault.First(failed[:]...), fault.Require(p.Source != p.Target, "column %s is named twice", p.Source.Name)); err != nil {
		return err
	}
	p.Main.Keys = []string{p.Source.Name}
	if !p.Edges {
		return nil
	}
	p.Main.Keys = append(p.Main.Keys, p.Target.Name)
	var unique bool
	_, err = store.Scan(ctx, c.db, queries.FollowUnique, []any{t.oid, []int16{p.Source.Number, p.Target.Number}}, &unique)
	return fault.First(err,
		fault.Require(p.Source.KeyType() == p.Target.KeyType(), "source and target must have one type, not %s and %s", p.Source.Type, p.Target.Type),
		fault.Require(unique, "an edge table needs a unique pair: CREATE UNIQUE INDEX ON %s (%s, %s)", t.shortName, p.Source.Name, p.Target.Name))
}
