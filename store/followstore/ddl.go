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
	list := func(prefix string, names []string) string { return prefix + strings.Join(names, ", "+prefix) }
	var filled strings.Builder
	query := template.New("query").Funcs(template.FuncMap{"list": list, "literal": store.Literal})
	template.Must(query.New("fragments").Parse(string(queries.FollowFragments)))
	err := template.Must(query.Parse(string(text))).Execute(&filled, data)
	if err != nil {
		panic(err) // the template and the type of its data are both fixed
	}
	return sql.Query(filled.String())
}

// renderFor is render for data that holds the user's text, in which {schema} has to stay as it is.
func renderFor(r store.Runner, text sql.Query, data any) string {
	return string(render(sql.Query(r.SQL(text)), data))
}

// DDL returns the statements that make the graph follow a table. Unless replace is set, they
// fail if it has other data.
func DDL(ctx context.Context, db *store.DB, f Definition, replace bool) (string, error) {
	p, err := newPlan(ctx, db, f)
	if err != nil {
		return "", err
	}
	var definition strings.Builder
	encoder := json.NewEncoder(&definition)
	encoder.SetEscapeHTML(false) // people read the condition
	err = encoder.Encode(f)
	return renderFor(db, queries.FollowDDL, struct {
		*plan
		Definition, TableLiteral, Trigger, LockTimeout string
		Replace                                        bool
	}{
		p, store.Literal(strings.TrimSpace(definition.String())), store.Literal(p.Table),
		// Several graphs may follow one table, and a schema's name may be too long to add to.
		fmt.Sprintf("rrwd_%08x", crc32.ChecksumIEEE([]byte(db.Schema()))), lockTimeout, replace,
	}) + "\n", err
}

// Start runs the statements of [DDL], and checks that updates can read the table.
func Start(ctx context.Context, tx *store.Tx, ddl string) error {
	if err := alter(ctx, tx, ddl); err != nil {
		return err
	}
	if err := store.Exec(ctx, tx, queries.FollowOpen); err != nil {
		return fmt.Errorf("read every row of the followed table: %w", err)
	}
	return nil
}

// EnableTriggersAlways makes the triggers see replicated writes again, on the tables that this role
// owns. It has a transaction of its own, since its locks hold up writers.
func EnableTriggersAlways(ctx context.Context, db *store.DB) error {
	return store.Exec(ctx, db, render(queries.FollowEnableAlways, lockTimeout))
}

// Stop drops all that [Start] made.
func Stop(ctx context.Context, tx *store.Tx) error {
	if err := DeferDirection(ctx, tx, nil); err != nil {
		return err
	}
	return alter(ctx, tx, renderFor(tx, queries.Unfollow, lockTimeout))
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
