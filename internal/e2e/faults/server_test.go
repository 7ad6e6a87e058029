package faults_test

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/embedded"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// A server is the test database, and what the test may do to it.
type server struct {
	own     *embedded.Server // nil unless the test started it on this machine
	ballast string           // a file that can fill its disk; empty if that is not the test's own
}

// findServer starts the test database, on a small disk of its own if one can be mounted.
var findServer = sync.OnceValues(func() (s server, err error) {
	if os.Getenv("RRWD_TEST_DSN") != "" {
		return s, nil
	}
	disk, mounted := mountDisk()
	if mounted {
		defer os.Setenv("TMPDIR", os.Getenv("TMPDIR"))
		if err := os.Setenv("TMPDIR", disk); err != nil {
			return s, err
		}
	}
	config, err := pgx.ParseConfig(pgtest.DSN())
	if err != nil {
		return s, err
	}
	s.own = &embedded.Server{DataDir: filepath.Dir(config.Host), BinDir: os.Getenv("RRWD_PG_BIN")}
	if mounted {
		s.ballast = filepath.Join(disk, "ballast")
	}
	return s, execute("ALTER SYSTEM SET min_wal_size = '32MB'", "ALTER SYSTEM SET max_wal_size = '48MB'", "SELECT pg_reload_conf()")
})

// diskScript mounts a disk, and unmounts it once its input has ended and the server has gone.
const diskScript = `
if mount -t tmpfs -o size=256m rrwd-faults "$0"; then
	echo && read -r _
	for _ in $(seq 30); do umount "$0" && break; sleep 1; done
fi
rmdir "$0"
`

// diskKeeper's input ends when this process does, however that happens.
var diskKeeper *exec.Cmd

func mountDisk() (dir string, mounted bool) {
	dir, err := os.MkdirTemp("", "rrwd-disk-")
	if err != nil {
		return "", false
	}
	diskKeeper = exec.Command("/bin/sh", "-c", diskScript, dir)
	diskKeeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_, inErr := diskKeeper.StdinPipe()
	output, outErr := diskKeeper.StdoutPipe()
	return dir, errors.Join(inErr, outErr, diskKeeper.Start()) == nil && bufio.NewScanner(output).Scan()
}

// connected calls use with a new connection, which no earlier fault can have broken.
func connected(use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), hangTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, pgtest.PoolConfig().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return use(ctx, conn)
}

func execute(statements ...string) error {
	return connected(func(ctx context.Context, conn *pgx.Conn) (err error) {
		for _, statement := range statements {
			_, failure := conn.Exec(ctx, statement)
			err = errors.Join(err, failure)
		}
		return err
	})
}

// crash kills every process of the server.
func (s server) crash() error {
	return connected(func(ctx context.Context, conn *pgx.Conn) error {
		status, err := s.own.Status(ctx)
		if err != nil || !status.Running {
			return errors.Join(err, errors.New("the server is not running"))
		}
		rows, _ := conn.Query(ctx, "SELECT pid FROM pg_stat_activity")
		children, err := pgx.CollectRows(rows, pgx.RowTo[int])
		err = errors.Join(err, syscall.Kill(status.PID, syscall.SIGKILL))
		for _, pid := range children {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
		}
		return err
	})
}

func (s server) fillDisk() error {
	file, err := os.Create(s.ballast)
	if err != nil {
		return err
	}
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	}
	return err
}

// revive starts the server if it is down, and waits until it has recovered.
func (s server) revive(t *testing.T) {
	for deadline := time.Now().Add(hangTimeout); ; time.Sleep(10 * time.Millisecond) {
		_, err := s.own.Start(t.Context())
		if err = errors.Join(err, execute("SELECT")); err == nil || time.Now().After(deadline) {
			require.NoError(t, err)
			return
		}
	}
}

func (s server) freeDisk(t *testing.T) {
	assert.NoError(t, os.Remove(s.ballast))
	s.revive(t)
}
