// Package pgtest gives tests a real PostgreSQL with no set-up. It uses the
// first of these that is at hand, and never skips a test for want of one:
//
//  1. the database that RRWD_TEST_DSN names;
//  2. installed server binaries, those in RRWD_PG_BIN if it is set;
//  3. downloaded server binaries.
//
// The tests of a package share one server, and keep apart by schema:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		client, err := rrwd.Open(t.Context(), pgtest.DSN(), rrwd.Options{Schema: pgtest.Schema(t)})
//		...
//	}
package pgtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// startTimeout allows for downloading the server.
const startTimeout = 5 * time.Minute

type server struct {
	dsn    string
	remove func() error
}

var (
	started   atomic.Pointer[server]
	startOnce = sync.OnceValues(func() (*server, error) {
		ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
		defer cancel()
		s, err := start(ctx)
		if err != nil {
			return nil, fmt.Errorf("pgtest: no PostgreSQL (RRWD_TEST_DSN can name one): %w", err)
		}
		started.Store(s)
		return s, nil
	})
)

// Main runs the tests, removes the server if they started one, and exits.
func Main(m *testing.M) {
	code := m.Run()
	if s := started.Load(); s != nil {
		if err := s.remove(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest: remove the server:", err)
			code = max(code, 1)
		}
	}
	os.Exit(code)
}

// DSN returns the address of the test database, which the first call starts.
// It serves examples too, and so panics if no server can be had.
func DSN() string {
	s, err := startOnce()
	if err != nil {
		panic(err)
	}
	return s.dsn
}

func start(ctx context.Context) (*server, error) {
	if dsn := os.Getenv("RRWD_TEST_DSN"); dsn != "" {
		return &server{dsn: dsn, remove: func() error { return nil }}, nil
	}
	return startEmbedded(ctx, os.Getenv("RRWD_PG_BIN"))
}
