package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// dropTimeout ends the wait for a transaction that a test left open.
const dropTimeout = 30 * time.Second

// Schema returns the name of a schema that does not exist yet. If the test
// creates it, it is dropped when the test ends.
func Schema(tb testing.TB) string {
	tb.Helper()
	if _, err := startOnce(); err != nil {
		tb.Fatal(err)
	}
	name := uniqueName()
	tb.Cleanup(func() {
		if err := dropSchema(name); err != nil {
			tb.Error(err)
		}
	})
	return name
}

// TempSchema is [Schema] for examples, which have no [testing.TB].
// They defer drop, which panics if it fails.
func TempSchema() (name string, drop func()) {
	name = uniqueName()
	return name, func() {
		if err := dropSchema(name); err != nil {
			panic(err)
		}
	}
}

// uniqueName is random because test binaries may share RRWD_TEST_DSN.
func uniqueName() string {
	return "test_" + strings.ToLower(rand.Text()[:16])
}

func dropSchema(name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), dropTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, DSN())
	if err == nil {
		_, err = conn.Exec(ctx, "DROP SCHEMA IF EXISTS "+pgx.Identifier{name}.Sanitize()+" CASCADE")
		err = errors.Join(err, conn.Close(ctx))
	}
	if err != nil {
		return fmt.Errorf("pgtest: drop schema %s: %w", name, err)
	}
	return nil
}
