package pgtest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Database creates a database that is dropped when the test ends, and returns its DSN. Each setting
// is written as in "DateStyle = German".
func Database(tb testing.TB, settings ...string) string {
	tb.Helper()
	NeedsSession(tb, "it creates a database")
	ctx, name := context.Background(), uniqueName()
	admin, err := pgx.Connect(ctx, DSN())
	require.NoError(tb, err)
	exec := func(statement string) {
		_, err := admin.Exec(ctx, statement)
		require.NoError(tb, err)
	}
	tb.Cleanup(func() {
		defer admin.Close(ctx)
		exec("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)")
	})
	exec("CREATE DATABASE " + name)
	for _, setting := range settings {
		exec("ALTER DATABASE " + name + " SET " + setting)
	}
	c := admin.Config()
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	return fmt.Sprintf("host='%s' port=%d user='%s' password='%s' dbname=%s", quote(c.Host), c.Port, quote(c.User), quote(c.Password), name)
}
