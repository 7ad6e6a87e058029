package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/embedded"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// asRrwd makes the test binary act as the command, so that tests run real processes.
const asRrwd = "TEST_AS_RRWD"

func TestMain(m *testing.M) {
	if os.Getenv(asRrwd) != "" {
		main()
	}
	pgtest.Main(m)
}

// childEnv keeps the race detector from pausing at each exit.
var childEnv = []string{asRrwd + "=1", "GORACE=atexit_sleep_ms=0"}

// TestScripts runs the sessions in testdata. Each has a schema of its own, and these commands:
//
//	exits CODE rrwd ARG...   runs a command that must exit with CODE
//	sql QUERY                prints the rows of a query; rrwd. stands for the schema
//	embedded                 switches from the test database to an embedded one
func TestScripts(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "rrwd")))
	root, err := filepath.Abs("../..")
	require.NoError(t, err)

	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			schema, drop := pgtest.TempSchema()
			env.Defer(drop)
			env.Vars = append(env.Vars, childEnv...)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("RRWD_DSN", pgtest.DSN())
			env.Setenv("RRWD_SCHEMA", schema)
			env.Setenv("RRWD_PG_BIN", os.Getenv("RRWD_PG_BIN"))
			env.Setenv("ROOT", root)
			if pgtest.Distributed() {
				migrate := exec.Command(self, "migrate", "--distribute")
				migrate.Env, migrate.Stderr = env.Vars, os.Stderr
				return migrate.Run()
			}
			return nil
		},
		Condition: func(condition string) (bool, error) {
			switch condition {
			case "server":
				return embedded.Installed(context.Background()), nil
			case "distributed": // the schema exists from the start
				return pgtest.Distributed(), nil
			case "pooled": // PgBouncer refuses PGOPTIONS
				return pgtest.IsPooled(), nil
			case "data":
				_, err := os.Stat(filepath.Join(root, "../shared/data"))
				return err == nil, nil
			}
			return false, errors.New("unknown condition")
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "sql": runSQL, "embedded": useEmbedded},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func runSQL(ts *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, ts.Getenv("RRWD_DSN"))
	ts.Check(err)
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, strings.ReplaceAll(args[0], "rrwd.", ts.Getenv("RRWD_SCHEMA")+".")).ReadAll()
	ts.Check(err)
	for _, row := range results[len(results)-1].Rows {
		fmt.Fprintf(ts.Stdout(), "%s\n", bytes.Join(row, []byte("|")))
	}
}

func useEmbedded(ts *testscript.TestScript, _ bool, _ []string) {
	dir, err := os.MkdirTemp("", "rrwd-test-") // the script's own folder is closed to the server's user
	ts.Check(err)
	ts.Setenv("RRWD_DSN", "")
	ts.Setenv("RRWD_SCHEMA", "")
	ts.Setenv("RRWD_DATA_DIR", dir)
	ts.Defer(func() {
		_ = embedded.Server{DataDir: dir, BinDir: os.Getenv("RRWD_PG_BIN")}.Stop(context.Background())
		_ = os.RemoveAll(dir)
	})
}
