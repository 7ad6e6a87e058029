package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// checkCondition makes sure that a row meets the condition, or not, until a trigger fires for its
// basket or pair. It completes the plan's tables.
func (c catalog) checkCondition(ctx context.Context, p *followPlan) error {
	// Unlike Exec, Query takes only one statement.
	rows, _ := c.db.Query(ctx, c.render("follow_probe", p), pgx.QueryExecModeExec)
	if rows.Close(); rows.Err() != nil {
		return rows.Err()
	}
	var (
		query            string
		tables, unsteady []string
		beyondRow        bool
	)
	if err := c.db.QueryRow(ctx, c.queries["follow_probed"]).Scan(&query, &tables, &unsteady, &beyondRow); err != nil {
		return err
	}
	err := cmp.Or(
		require(len(unsteady) == 0, "the condition uses %s, which can change while the rows do not; the setting max_age drops old baskets",
			strings.Join(unsteady, " and ")),
		require(!beyondRow, "the condition must not use aggregates, LIMIT, whole rows or system columns"))
	if err == nil {
		err = c.refuseRelativeTimes(ctx, *p)
	}
	if err == nil && len(tables) > 1 {
		err = c.addReferenced(ctx, p, query, tables[1:])
	}
	for i := 0; i < len(p.Tables) && err == nil; i++ {
		err = c.findRead(ctx, &p.Tables[i])
	}
	return err
}

var relativeTime = regexp.MustCompile(`(?i)\b(now|today|tomorrow|yesterday)\b`)

// refuseRelativeTimes finds the likes of 'yesterday', which PostgreSQL turns into a constant as it
// parses. Such a word was read as a time if misspelling it makes a time invalid.
func (c catalog) refuseRelativeTimes(ctx context.Context, p followPlan) error {
	condition := p.Where
	for _, word := range relativeTime.FindAllStringIndex(condition, -1) {
		const invalidTime = "22007"
		p.Where = condition[:word[1]] + "x" + condition[word[1]:]
		if _, err := c.db.Exec(ctx, c.queries["follow_savepoint"]); err != nil {
			return err
		}
		rows, _ := c.db.Query(ctx, c.render("follow_probe_condition", p), pgx.QueryExecModeExec)
		if rows.Close(); sqlState(rows.Err()) == invalidTime {
			return fmt.Errorf("%w: the condition uses '%s', which would stay at its value of this moment; the setting max_age drops old baskets",
				ErrInvalid, condition[word[0]:word[1]])
		}
		if _, err := c.db.Exec(ctx, c.queries["follow_let_go"]); err != nil {
			return err
		}
	}
	return nil
}

// addReferenced accepts the one subquery whose answer for a basket depends on a single row, whose
// key is the basket's: basket IN (SELECT key FROM referenced WHERE ...).
func (c catalog) addReferenced(ctx context.Context, p *followPlan, query string, others []string) error {
	refusal := fmt.Errorf("%w: the condition reads %s, but the only subquery that can be followed is"+
		" BASKET IN (SELECT KEY FROM TABLE WHERE ...), on the table that the basket's foreign key references",
		ErrInvalid, strings.Join(others, " and "))
	if p.Edges || len(others) > 1 || others[0] == p.Tables[0].shortName {
		return refusal
	}
	t, err := c.table(ctx, others[0])
	if err != nil {
		return err
	}
	var name string
	err = c.db.QueryRow(ctx, c.queries["follow_referenced"], p.Tables[0].oid, p.Source.Number, t.oid).Scan(&name)
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal
	} else if err != nil {
		return err
	}
	key, err := t.column(name)
	form := fmt.Sprintf(`[(.]%s IN \( SELECT (?:\w+|"[^"]+")\.%s\s+FROM %s[\s)]`,
		regexp.QuoteMeta(p.Source.Name), regexp.QuoteMeta(key.Name), regexp.QuoteMeta(t.shortName))
	if err != nil || key.KeyType() != p.Source.KeyType() || !regexp.MustCompile(form).MatchString(query) {
		return cmp.Or(err, refusal)
	}
	t.Keys = []string{key.Name}
	p.Tables = append(p.Tables, t)
	return nil
}

func (c catalog) findRead(ctx context.Context, t *userTable) error {
	rows, _ := c.db.Query(ctx, c.queries["follow_probed_columns"], t.oid)
	numbers, err := pgx.CollectRows(rows, pgx.RowTo[int16])
	for _, column := range t.columns {
		if slices.Contains(numbers, column.Number) {
			t.Read = append(t.Read, column.Name)
			err = cmp.Or(err, require(!column.Virtual, "column %s is virtual, and triggers cannot read it", column.Name))
		}
	}
	return err
}
