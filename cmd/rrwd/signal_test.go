package main

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// A stage runs rrwd processes on one schema, and can hold their updates in the middle.
type stage struct {
	t           *testing.T
	dsn, schema string
	conn        *pgx.Conn
}

func (s stage) start(args ...string) (*exec.Cmd, *bytes.Buffer) {
	command := exec.CommandContext(s.t.Context(), os.Args[0], append(args, "--dsn", s.dsn, "--schema", s.schema)...)
	output := new(bytes.Buffer)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), childEnv...), output, output
	require.NoError(s.t, command.Start())
	return command, output
}

func (s stage) run(code int, args ...string) string {
	command, output := s.start(args...)
	_ = command.Wait()
	require.Equal(s.t, code, command.ProcessState.ExitCode(), output)
	return output.String()
}

func (s stage) exec(query string) {
	_, err := s.conn.Exec(s.t.Context(), query)
	require.NoError(s.t, err)
}

// awaitHeld waits until so many queries are stuck at the table that the test has locked.
func (s stage) awaitHeld(want int) {
	require.Eventually(s.t, func() bool {
		var held int
		err := s.conn.QueryRow(s.t.Context(), "SELECT count(*) FROM pg_locks WHERE relation = 'packed_members'::regclass AND NOT granted").Scan(&held)
		return err == nil && held == want
	}, time.Minute, 5*time.Millisecond)
}

func TestStoppedAndOverlappingUpdates(t *testing.T) {
	t.Parallel()
	for name, dsn := range map[string]func(testing.TB) string{
		"direct":    func(testing.TB) string { return pgtest.DSN() },
		"PgBouncer": pgtest.Pooler,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := stage{t: t, dsn: dsn(t), schema: pgtest.Schema(t)}
			s.run(0, "import", "../../examples/shop.csv")
			var err error
			s.conn, err = pgx.ConnectConfig(t.Context(), pgtest.PoolConfig().ConnConfig)
			require.NoError(t, err)
			defer s.conn.Close(t.Context())
			s.exec("SELECT " + s.schema + ".increment_edge('tent', 'pegs', 70)")
			s.exec("BEGIN; SET LOCAL search_path = " + s.schema + "; LOCK packed_members")

			terminated, output := s.start("update")
			s.awaitHeld(1)
			assert.Contains(t, s.run(exitBusy, "update", "--no-wait"), "another update is running")
			require.NoError(t, terminated.Process.Signal(syscall.SIGTERM))
			require.Error(t, terminated.Wait())
			assert.Equal(t, exitFailed, terminated.ProcessState.ExitCode())
			assert.Contains(t, output.String(), "stopped by a signal")
			s.awaitHeld(0)

			killed, _ := s.start("update")
			s.awaitHeld(1)
			require.NoError(t, killed.Process.Kill())
			require.Error(t, killed.Wait())
			s.awaitHeld(0)

			killed, _ = s.start("update")
			s.awaitHeld(1)
			survivor, output := s.start("update")
			require.NoError(t, killed.Process.Kill())
			require.Error(t, killed.Wait())
			s.exec("COMMIT")
			require.NoError(t, survivor.Wait())
			assert.Contains(t, output.String(), "1 change applied")

			assert.Contains(t, s.run(0, "update", "--no-wait"), "0 changes applied")
			assert.Regexp(t, "(tent,pegs|pegs,tent),70,", s.run(0, "export"))
			s.run(0, "verify")
		})
	}
}
