package followstore

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
	"text/template"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// lockTimeout is the longest that the table's writers queue up behind a change of its triggers.
const lockTimeout = "100ms"

// render fills in a query that is a template.
func render(text sql.Query, data any) sql.Query {
	return sql.Query(fill(string(queries.FollowFragments), string(text), data))
}

func fill(fragments, text string, data any) string {
	list := func(prefix string, names []string) string { return prefix + strings.Join(names, ", "+prefix) }
	var filled strings.Builder
	query := template.New("query").Funcs(template.FuncMap{"list": list, "literal": store.Literal})
	template.Must(query.New("fragments").Parse(fragments))
	err := template.Must(query.Parse(text)).Execute(&filled, data)
	if err != nil {
		panic(err) // the template and the type of its data are both fixed
	}
	return filled.String()
}

// renderFor is render for data that holds the user's text, in which {schema} has to stay as it is.
func renderFor(r store.Runner, text sql.Query, data any) string {
	return fill(r.SQL(queries.FollowFragments+queries.FollowTriggers), r.SQL(text), data)
}

// A Script makes the graph follow a table.
type Script struct {
	SQL string
	// IndexAdvice holds statements for the indexes that foreign keys lack, which SQL does not make.
	IndexAdvice string
}

// DDL returns the statements that make the graph follow a table. Unless replace is set, they
// fail if it has other data.
func DDL(ctx context.Context, db *store.DB, f Definition, replace bool) (Script, error) {
	p, err := newPlan(ctx, db, f)
	if err != nil {
		return Script{}, err
	}
	return p.script(db, queries.FollowDDL, graphObjects, f, replace), nil
}

// script fills in the statements for a kind of followed table.
func (p *plan) script(db *store.DB, ddl sql.Query, objects string, definition any, replace bool) Script {
	return Script{renderFor(db, ddl, struct {
		*plan
		Objects, Definition, Trigger, LockTimeout string
		Replace                                   bool
	}{p, objects, jsonLiteral(definition), triggerPrefix(db, objects), lockTimeout, replace}) + "\n", p.indexAdvice()}
}

func jsonLiteral(definition any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)   // people read the condition
	_ = encoder.Encode(definition) // a struct of strings cannot fail
	return store.Literal(strings.TrimSpace(text.String()))
}

// triggerPrefix holds a hash, since several graphs may follow one table, and a schema's name may be too long to add to.
func triggerPrefix(db *store.DB, objects string) string {
	return fmt.Sprintf("rrwd_%08x%s", crc32.ChecksumIEEE([]byte(db.Schema())), strings.TrimPrefix(objects, graphObjects))
}

// Start runs the statements of [DDL], and checks that updates can read the table.
func Start(ctx context.Context, tx *store.Tx, ddl string) error {
	return start(ctx, tx, ddl, graphObjects)
}

func start(ctx context.Context, tx *store.Tx, ddl, objects string) error {
	if err := alter(ctx, tx, ddl); err != nil {
		return err
	}
	if err := store.Exec(ctx, tx, queries.FollowOpen.On(objects)); err != nil {
		return fmt.Errorf("read every row of the followed table: %w", err)
	}
	return nil
}

// EnableTriggersAlways makes the triggers see replicated writes again, on the tables that this role
// owns. It has a transaction of its own, since its locks hold up writers.
func EnableTriggersAlways(ctx context.Context, db *store.DB) error {
	return store.Exec(ctx, db, render(queries.FollowEnableAlways, lockTimeout))
}

// A Scope says which followed tables are meant.
type Scope int

// The scopes.
const (
	AllTables Scope = iota
	OnlyLabels
	OnlyMessages
)

// StopDDL returns the statements that drop all that [Start], [StartLabels] and [StartMessages] made.
func StopDDL(r store.Runner, scope Scope) string {
	return renderFor(r, queries.Unfollow, struct {
		All, Labels, Messages bool
		LockTimeout           string
	}{scope == AllTables, scope != OnlyMessages, scope != OnlyLabels, lockTimeout}) + "\n"
}

// Stop runs the statements of [StopDDL].
func Stop(ctx context.Context, tx *store.Tx, scope Scope) error {
	return alter(ctx, tx, StopDDL(tx, scope))
}

func alter(ctx context.Context, tx *store.Tx, ddl string) error {
	err := tx.Use(ctx, func(conn store.Conn) error {
		_, err := conn.Exec(ctx, ddl)
		return err
	})
	switch store.SQLState(err) {
	case store.LockNotAvailable:
		return fault.ErrTableBusy
	case store.NotInPrerequisiteState:
		return fault.ErrNotEmpty
	case store.CheckViolation:
		return store.Refusal(err)
	}
	return err
}
