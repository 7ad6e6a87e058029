package followstore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// maxSteps is the most foreign keys that lead to a parent. It bounds the search, since keys can form cycles.
const maxSteps = 4

// A foreignKey leads from a child table to its parent.
type foreignKey struct {
	Child, Parent          uint32
	ParentName, ParentBare string   // with its schema and quotes, and with neither
	Columns, Referenced    []string // without quotes
	IndexAdvice            string   // the statement that makes an index on Columns, or "" if there is one
}

// A route is the foreign keys that lead from the followed table to a parent.
type route []*foreignKey

// String returns the one name that no other route has: the columns of its keys, with dots between the keys.
func (r route) String() string {
	steps := make([]string, len(r))
	for i, key := range r {
		steps[i] = strings.Join(key.Columns, ",")
	}
	return strings.Join(steps, ".")
}

func (r route) last() *foreignKey { return r[len(r)-1] }

func (r route) hasName(name string) bool {
	return name == r.last().ParentBare || name == route{r.last()}.String() || name == r.String()
}

// findRoute returns the shortest route that has a name, and fails unless there is exactly one.
func (p *plan) findRoute(name string) (route, error) {
	var reached []string
	routes := []route{nil}
	for range maxSteps {
		routes = p.extend(routes)
		var found route
		var choices []string
		for _, r := range routes {
			reached = append(reached, pgx.Identifier{r.last().ParentBare}.Sanitize())
			if r.hasName(name) {
				found, choices = r, append(choices, pgx.Identifier{r.String()}.Sanitize())
			}
		}
		if found != nil {
			return found, fault.Require(len(choices) == 1, "several foreign keys lead from %s to %q; in its place write %s",
				p.Main.shortName, name, strings.Join(choices, " or "))
		}
	}
	if reached == nil {
		return nil, fmt.Errorf("%w: %s has no foreign key, so none leads to %q", fault.ErrInvalid, p.Main.shortName, name)
	}
	slices.Sort(reached)
	return nil, fmt.Errorf("%w: no foreign key leads from %s to %q, only to %s; write TABLE.COLUMN, without a schema",
		fault.ErrInvalid, p.Main.shortName, name, strings.Join(slices.Compact(reached), ", "))
}

// extend returns the routes that are one key longer. None returns to the followed table, whose triggers note no parents.
func (p *plan) extend(routes []route) (longer []route) {
	for _, r := range routes {
		end := p.Main.oid
		if r != nil {
			end = r.last().Parent
		}
		for _, key := range p.foreignKeys {
			if key.Child == end && key.Parent != p.Main.oid && !slices.Contains(r, key) {
				longer = append(longer, append(slices.Clip(r), key))
			}
		}
	}
	return longer
}

// A link ties a parent's rows to those of the followed table.
type link struct {
	Alias string // under which follow_rows joins the parent, or "" if only a subquery reads it
	Table *userTable
	Via   []*link // the links before this one, from the followed table on
	Pairs []columnPair

	route route
	named bool // the user has chosen the alias
}

// A columnPair is a column of a foreign key, and the one that it references.
type columnPair struct {
	Child  string
	Parent userColumn
	Place  int // of Parent among the keys that its table's triggers note
}

// addLink gives a route's parent triggers, which note the columns that the route references.
func (c catalog) addLink(ctx context.Context, p *plan, r route, via []*link) (*link, error) {
	key := r.last()
	number := slices.IndexFunc(p.Parents, func(t *userTable) bool { return t.oid == key.Parent })
	if number < 0 {
		t, err := c.table(ctx, key.ParentName)
		if err != nil {
			return nil, err
		}
		number, t.Number = len(p.Parents), len(p.Parents)+1
		p.Parents = append(p.Parents, &t)
	}
	l := &link{Table: p.Parents[number], Via: via, route: r}
	for i, name := range key.Referenced {
		column, err := l.Table.column(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(l.Table.Keys, column.Name) {
			l.Table.Keys = append(l.Table.Keys, column.Name)
		}
		l.Pairs = append(l.Pairs, columnPair{pgx.Identifier{key.Columns[i]}.Sanitize(), column, slices.Index(l.Table.Keys, column.Name)})
	}
	p.Links = append(p.Links, l)
	return l, nil
}

// join makes a parent's columns known under a name, and joins the tables on the way to it.
func (c catalog) join(ctx context.Context, p *plan, name string) (*link, error) {
	if l := p.joined(name); l != nil {
		return l, nil
	}
	r, err := p.findRoute(name)
	if err != nil {
		return nil, err
	}
	var via []*link
	var l *link
	for steps := 1; steps <= len(r); steps++ {
		// A join has one alias, so a second name for the same parent takes a second join.
		known := slices.IndexFunc(p.Links, func(l *link) bool { return slices.Equal(l.route, r[:steps]) && (steps < len(r) || !l.named) })
		if known >= 0 {
			l = p.Links[known]
		} else if l, err = c.addLink(ctx, p, r[:steps], via); err != nil {
			return nil, err
		} else {
			l.Alias = fmt.Sprintf("rrwd_step_%d", len(p.Links))
		}
		via = append(slices.Clip(via), l)
	}
	l.Alias, l.named = pgx.Identifier{name}.Sanitize(), true
	return l, nil
}

func (p *plan) joined(name string) *link {
	for _, l := range p.Links {
		if l.Alias == (pgx.Identifier{name}).Sanitize() {
			return l
		}
	}
	return nil
}

// Joins are the links that follow_rows joins.
func (p *plan) Joins() []*link {
	return slices.DeleteFunc(slices.Clone(p.Links), func(l *link) bool { return l.Alias == "" })
}

// ChildOf returns the name by which a query knows the table that holds a link's foreign key.
func (p *plan) ChildOf(l *link) string {
	if len(l.Via) == 0 {
		return p.Main.Name
	}
	return l.Via[len(l.Via)-1].Alias
}

// On returns the condition that joins a link's parent.
func (p *plan) On(l *link) string {
	equalities := make([]string, len(l.Pairs))
	for i, pair := range l.Pairs {
		equalities[i] = fmt.Sprintf("%s.%s = %s.%s", l.Alias, pair.Parent.Name, p.ChildOf(l), pair.Child)
	}
	return strings.Join(equalities, " AND ")
}

// indexAdvice returns statements for the indexes without which a changed parent makes an update scan a table.
func (p *plan) indexAdvice() string {
	var statements []string
	for _, l := range p.Links {
		if advice := l.route.last().IndexAdvice; advice != "" && !slices.Contains(statements, advice) {
			statements = append(statements, advice)
		}
	}
	return strings.Join(statements, " ")
}

func (c catalog) foreignKeys(ctx context.Context, table userTable) ([]*foreignKey, error) {
	return store.All(ctx, c.db, pgx.RowToAddrOfStructByPos[foreignKey], queries.FollowForeignKeys, table.oid)
}
