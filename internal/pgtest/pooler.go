package pgtest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const poolerConfig = `
[databases]
pooled = host='%s' port=%d dbname='%s' user='%s' password='%s'
[pgbouncer]
unix_socket_dir = %s
auth_type = any
pool_mode = transaction
default_pool_size = 8
server_round_robin = 1
`

// Pooler starts PgBouncer in transaction mode in front of the test database, and returns its DSN.
// It skips the test if PgBouncer is not installed.
func Pooler(tb testing.TB) string {
	tb.Helper()
	if IsPooled() {
		return DSN()
	}
	return PoolerFor(tb, DSN())
}

// PoolerFor is [Pooler] for another database.
func PoolerFor(tb testing.TB, database string) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			tb.Skip("PgBouncer is not installed")
		}
	}
	target, err := pgx.ParseConfig(database)
	require.NoError(tb, err)
	dir, err := os.MkdirTemp("", "rrwd-pooler-") // TempDir's parent is closed to other users
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	file := filepath.Join(dir, "pgbouncer.ini")
	config := fmt.Sprintf(poolerConfig, target.Host, target.Port, target.Database, target.User, cmp.Or(target.Password, "none"), dir)
	require.NoError(tb, os.WriteFile(file, []byte(config), 0o600))

	pooler := exec.Command(program, "--quiet", file)
	if os.Geteuid() == 0 {
		// PgBouncer refuses to run as root, and has to be able to reach the server's socket.
		const nobody = 65534
		user := &syscall.Credential{Uid: nobody, Gid: nobody}
		if info, err := os.Stat(target.Host); err == nil {
			user.Uid = info.Sys().(*syscall.Stat_t).Uid
		}
		require.NoError(tb, os.Chown(dir, int(user.Uid), -1))
		require.NoError(tb, os.Chown(file, int(user.Uid), -1))
		pooler.SysProcAttr = &syscall.SysProcAttr{Credential: user}
	}
	require.NoError(tb, pooler.Start())
	tb.Cleanup(func() {
		_ = pooler.Process.Kill()
		_ = pooler.Wait()
	})

	dsn := fmt.Sprintf("host=%s port=6432 dbname=pooled user=%s", dir, target.User)
	require.Eventually(tb, func() bool {
		conn, err := pgx.Connect(tb.Context(), dsn)
		return err == nil && conn.Close(tb.Context()) == nil
	}, time.Minute, 10*time.Millisecond, "PgBouncer did not start")
	return dsn
}
