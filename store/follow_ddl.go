package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"text/template"
)

var (
	// ErrNotEmpty means that following a table would replace other data.
	ErrNotEmpty = errors.New("the graph has other data, which following would replace")
	// ErrTableBusy means that other transactions kept a table locked for too long to change its triggers.
	ErrTableBusy = errors.New("a long transaction is using the table")
)

// lockTimeout is the longest that the table's writers queue up behind a change of its triggers.
const lockTimeout = "100ms"

// render fills in a query that is a template.
func (s *Store) render(name string, data any) string {
	list := func(prefix string, names []string) string { return prefix + strings.Join(names, ", "+prefix) }
	var text strings.Builder
	query := template.New(name).Funcs(template.FuncMap{"list": list, "literal": literal})
	template.Must(query.New("fragments").Parse(s.queries["follow_fragments"]))
	err := template.Must(query.Parse(s.queries[name])).Execute(&text, data)
	if err != nil {
		panic(err) // the template and the type of its data are both fixed
	}
	return text.String()
}

// literal quotes text, whatever standard_conforming_strings is.
func literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// FollowDDL returns the statements that make the graph follow a table. Unless replace is set, they
// fail if it has other data.
func (s *Store) FollowDDL(ctx context.Context, f FollowedTable, replace bool) (string, error) {
	plan, err := s.planFollow(ctx, f)
	if err != nil {
		return "", err
	}
	var definition strings.Builder
	encoder := json.NewEncoder(&definition)
	encoder.SetEscapeHTML(false) // people read the condition
	err = encoder.Encode(f)
	return s.render("follow_ddl", struct {
		*followPlan
		Definition, TableLiteral, Trigger, LockTimeout string
		Replace                                        bool
	}{
		plan, literal(strings.TrimSpace(definition.String())), literal(plan.Table),
		// Several graphs may follow one table, and a schema's name may be too long to add to.
		fmt.Sprintf("rrwd_%08x", crc32.ChecksumIEEE([]byte(s.schema))), lockTimeout, replace,
	}) + "\n", err
}

// StartFollowing runs the statements of [Store.FollowDDL], and checks that updates can read the table.
func (t *Tx) StartFollowing(ctx context.Context, ddl string) error {
	if err := t.alter(ctx, ddl); err != nil {
		return err
	}
	return t.openFollowed(ctx)
}

// EnableTriggersAlways makes the triggers see replicated writes again, on the tables that this role
// owns. It has a transaction of its own, since its locks hold up writers.
func (s *Store) EnableTriggersAlways(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, s.render("follow_enable_always", lockTimeout))
	return err
}

// StopFollowing drops all that [Tx.StartFollowing] made.
func (t *Tx) StopFollowing(ctx context.Context) error {
	if _, err := t.exec(ctx, "follow_set_direction", nil); err != nil {
		return err
	}
	return t.alter(ctx, t.store.render("unfollow", lockTimeout))
}

func (t *Tx) alter(ctx context.Context, ddl string) error {
	_, err := t.tx.Exec(ctx, ddl)
	switch sqlState(err) {
	case lockNotAvailable:
		return ErrTableBusy
	case notInPrerequisiteState:
		return ErrNotEmpty
	case checkViolation:
		return t.store.explain(err)
	}
	return err
}
