package followstore

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// checkCondition refuses a condition whose answer for a row could change without a trigger firing for that
// row's basket or pair. It also adds the tables and columns that the condition reads to the plan, and its filter.
func (c catalog) checkCondition(ctx context.Context, p *plan) error {
	if err := c.joinNamedParents(ctx, p); err != nil {
		return err
	}
	var (
		query            string
		tables, unsteady []string
		beyondRow        bool
	)
	if _, err := store.Scan(ctx, c.db, queries.FollowProbed, nil, &query, &tables, &unsteady, &beyondRow); err != nil {
		return err
	}
	err := fault.First(
		fault.Require(len(unsteady) == 0, "the condition uses %s, which can change while the rows do not; the setting max_age drops old baskets",
			strings.Join(unsteady, " and ")),
		fault.Require(!beyondRow, "the condition must not use aggregates, LIMIT, whole rows or system columns"))
	if err == nil {
		err = c.refuseRelativeTimes(ctx, *p)
	}
	for _, l := range append([]*link{{Table: &p.Main}}, p.Links...) {
		if i := slices.Index(tables, l.Table.shortName); i >= 0 {
			tables = slices.Delete(tables, i, i+1)
		}
	}
	if err == nil && len(tables) > 0 { // a subquery reads these
		err = c.addReferenced(ctx, p, query, tables)
	}
	for _, t := range p.Tables() {
		if err == nil {
			err = c.findRead(ctx, t)
		}
	}
	if err != nil {
		return err
	}
	return c.findFilter(ctx, p)
}

// joinNamedParents makes the view follow_probe. PostgreSQL's own parser finds the parents that the condition
// names: each is joined when the probe fails for lack of it.
func (c catalog) joinNamedParents(ctx context.Context, p *plan) error {
	for {
		if err := store.Exec(ctx, c.db, queries.FollowSavepoint); err != nil {
			return err
		}
		err := c.probe(ctx, queries.FollowProbe, p)
		pgErr, ok := errors.AsType[*pgconn.PgError](err)
		text := []rune(renderFor(c.db, queries.FollowProbe, p))
		if !ok || pgErr.Routine != "errorMissingRTE" || pgErr.Position < 1 || int(pgErr.Position) > len(text) {
			return err
		}
		name, _, found := cutQualifier(string(text[pgErr.Position-1:]))
		if !found || p.joined(name) != nil {
			return err
		}
		if err := store.Exec(ctx, c.db, queries.FollowRollBack); err != nil {
			return err
		}
		if _, err := c.join(ctx, p, name); err != nil {
			return err
		}
	}
}

// probe runs a statement that holds the user's condition. Unlike Exec, Query takes only one statement.
func (c catalog) probe(ctx context.Context, statement sql.Query, p *plan) error {
	return c.db.Use(ctx, func(conn store.Conn) error {
		rows, _ := conn.Query(ctx, renderFor(c.db, statement, p), pgx.QueryExecModeExec)
		rows.Close()
		return rows.Err()
	})
}

var relativeTime = regexp.MustCompile(`(?i)\b(now|today|tomorrow|yesterday)\b`)

// refuseRelativeTimes finds the likes of 'yesterday', which PostgreSQL turns into a constant as it
// parses. Such a word was read as a time if misspelling it makes a time invalid.
func (c catalog) refuseRelativeTimes(ctx context.Context, p plan) error {
	condition := p.Where
	for _, word := range relativeTime.FindAllStringIndex(condition, -1) {
		const invalidTime = "22007"
		p.Where = condition[:word[1]] + "x" + condition[word[1]:]
		if err := store.Exec(ctx, c.db, queries.FollowSavepoint); err != nil {
			return err
		}
		if store.SQLState(c.probe(ctx, queries.FollowProbeCondition, &p)) == invalidTime {
			return fmt.Errorf("%w: the condition uses '%s', which would stay at its value of this moment; the setting max_age drops old baskets",
				fault.ErrInvalid, condition[word[0]:word[1]])
		}
		if err := store.Exec(ctx, c.db, queries.FollowRollBack); err != nil {
			return err
		}
	}
	return nil
}

// addReferenced accepts the one subquery whose answer for a basket depends on a single row, whose
// key is the basket's: basket IN (SELECT key FROM referenced WHERE ...).
func (c catalog) addReferenced(ctx context.Context, p *plan, query string, others []string) error {
	refusal := fmt.Errorf("%w: the condition reads %s, but the only subquery that can be followed is"+
		" BASKET IN (SELECT KEY FROM TABLE WHERE ...), on the table that the basket's foreign key references;"+
		" write a column of any table that foreign keys lead to as TABLE.COLUMN, without a subquery",
		fault.ErrInvalid, strings.Join(others, " and "))
	if p.Edges || len(others) > 1 || others[0] == p.Main.shortName {
		return refusal
	}
	t, err := c.table(ctx, others[0])
	if err != nil {
		return err
	}
	var name string
	found, err := store.Scan(ctx, c.db, queries.FollowReferenced, []any{p.Main.oid, p.Source.Number, t.oid}, &name)
	if err == nil && !found {
		return refusal
	} else if err != nil {
		return err
	}
	key, err := t.column(name)
	before := `[(.]`
	if len(p.Links) > 0 { // a parent may have a column with the basket's name
		before = `\("?` + regexp.QuoteMeta(p.Main.bareName) + `"?\.`
	}
	form := fmt.Sprintf(`%s%s IN \( SELECT (?:\w+|"[^"]+")\.%s\s+FROM %s[\s)]`,
		before, regexp.QuoteMeta(p.Source.Name), regexp.QuoteMeta(key.Name), regexp.QuoteMeta(t.shortName))
	if err != nil || key.KeyType() != p.Source.KeyType() || !regexp.MustCompile(form).MatchString(query) {
		return fault.First(err, refusal)
	}
	basketKey := &foreignKey{Parent: t.oid, ParentName: t.Name, Columns: []string{p.Source.Plain}, Referenced: []string{key.Plain}}
	l, err := c.addLink(ctx, p, route{basketKey}, nil)
	if err != nil {
		return err
	}
	// follow_complete_views takes the first of the table's keys for the subquery's.
	return fault.Require(l.Pairs[0].Place == 0, "%s is read through two of its keys; write its columns as %s.COLUMN, without a subquery", t.shortName, t.bareName)
}

func (c catalog) findRead(ctx context.Context, t *userTable) error {
	numbers, err := store.All(ctx, c.db, pgx.RowTo[int16], queries.FollowProbedColumns, t.oid)
	for _, column := range t.columns {
		if slices.Contains(numbers, column.Number) {
			t.Read = append(t.Read, column.Name)
			err = fault.First(err, column.checkStored())
		}
	}
	return err
}
