package followstore

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rrwd/rrwd/store"
)

// A filter is those parts of a condition that triggers can test, because they read only the row itself, take
// little time and cannot fail. A row that fails it gives the graph nothing, whatever its parents are or become.
// It is tokens of SQL, in which "" stands for the row.
type filter []string

// On returns the filter as a condition on the row with a name.
func (f filter) On(row string) string {
	var text strings.Builder
	for _, token := range f {
		if token == "" {
			token = row
		}
		text.WriteString(token)
	}
	return text.String()
}

// sqlToken matches a token of SQL as PostgreSQL prints it, which has no comments and doubles the quotes in a string.
var sqlToken = regexp.MustCompile(`(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|\w+|::|.`)

// findFilter gives the plan the filter of its condition. PostgreSQL prints the condition with the table of each
// column and all parentheses, and then parses each part again to say what it calls.
func (c catalog) findFilter(ctx context.Context, p *plan) error {
	if p.Where == "" {
		return nil
	}
	if err := c.probe(ctx, queries.FollowProbeWhole, p); err != nil {
		return err
	}
	var condition, table string
	if _, err := store.Scan(ctx, c.db, queries.FollowProbedWhole, []any{p.Main.bareName}, &condition, &table); err != nil {
		return err
	}
	tokens := sqlToken.FindAllString(condition, -1)
	for i := 1; i+1 < len(tokens); i++ {
		if tokens[i] == table && tokens[i+1] == "." && tokens[i-1] != "::" {
			tokens[i] = ""
		}
	}
	for _, part := range conjuncts(tokens) {
		harmless, err := c.isHarmless(ctx, *p, part)
		if err != nil {
			return err
		}
		if harmless && p.Filter != nil {
			p.Filter = append(p.Filter, " AND ")
		}
		if harmless {
			p.Filter = append(p.Filter, part...)
		}
	}
	return nil
}

// conjuncts splits a printed condition into the parts that must all hold.
func conjuncts(tokens []string) (parts [][]string) {
	depth, start := 0, 1
	for i, token := range tokens {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token == "AND" && depth == 1:
			parts, start = append(parts, conjuncts(tokens[start:i-1])...), i+2
		}
		if depth == 0 && i < len(tokens)-1 { // no one pair of parentheses holds it all
			return [][]string{tokens}
		}
	}
	if parts == nil {
		return [][]string{tokens}
	}
	return slices.Concat(parts, conjuncts(tokens[start:len(tokens)-1]))
}

// isHarmless reports whether a part of a condition may be in a filter. One that names a parent fails to parse.
func (c catalog) isHarmless(ctx context.Context, p plan, part filter) (harmless bool, err error) {
	if err := store.Exec(ctx, c.db, queries.FollowSavepoint); err != nil {
		return false, err
	}
	p.Filter = part
	if err = c.probe(ctx, queries.FollowProbePart, &p); err == nil {
		_, err = store.Scan(ctx, c.db, queries.FollowProbedPart, nil, &harmless)
	} else if mayBeTheCondition(err) {
		err = nil
	}
	if err != nil {
		return false, err
	}
	return harmless, store.Exec(ctx, c.db, queries.FollowRollBack)
}
