package embedded

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyCreateCreates(t *testing.T) {
	s := newServer(t, "data")
	_, err := s.Start(t.Context())
	require.ErrorIs(t, err, ErrNotCreated)
	assert.ErrorContains(t, err, s.DataDir)
	_, err = s.Status(t.Context())
	assert.ErrorIs(t, err, ErrNotCreated)
	_, err = s.Psql(t.Context())
	assert.ErrorIs(t, err, ErrNotCreated)
	assert.ErrorIs(t, s.Stop(t.Context()), ErrNotCreated)
	assert.NoDirExists(t, s.DataDir)
}

func TestDataOutlivesTheServer(t *testing.T) {
	s := newServer(t, "data")
	dsn, db := create(t, s)
	query(t, dsn, "CREATE TABLE kept AS SELECT 'żółw'::text")
	status, err := s.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Status{
		Running: true, PID: status.PID, Version: db.major,
		DataDir: s.DataDir, LogFile: db.path(logName), DSN: dsn,
	}, status)
	assert.True(t, isPostgres(t.Context(), status.PID))

	for range 2 {
		require.NoError(t, s.Stop(t.Context()))
	}
	stopped, err := s.Status(t.Context())
	require.NoError(t, err)
	status.Running, status.PID = false, 0
	assert.Equal(t, status, stopped)

	again, err := s.Start(t.Context())
	require.NoError(t, err)
	assert.Equal(t, dsn, again)
	assert.Equal(t, "żółw", query(t, dsn, "TABLE kept"))
}

func TestServerIsPrivateAndDurable(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	t.Setenv("PGDATESTYLE", "German")
	s := newServer(t, "two/levels")
	s.Throwaway = false
	dsn, db := create(t, s)
	for name, want := range map[string]string{
		"listen_addresses": "", "server_encoding": "UTF8", "DateStyle": "ISO, MDY",
		"fsync": "on", "synchronous_commit": "on", "full_page_writes": "on",
		"max_wal_size": "4GB", "jit": "off",
	} {
		assert.Equal(t, want, query(t, dsn, "SHOW "+name), name)
	}
	assert.NotZero(t, db.owner.uid)
	require.NoError(t, db.socket.checkPrivate())

	require.NoError(t, s.Stop(t.Context()))
	require.NoError(t, os.Chmod(db.socket.dir, 0o755))
	_, err := s.Start(t.Context())
	assert.ErrorContains(t, err, "mode 0700")
}

func TestAttachingNeedsNoBinariesAndNoLock(t *testing.T) {
	s := newServer(t, "data")
	dsn, _ := create(t, s)
	link := filepath.Join(reachableTempDir(t), "link")
	require.NoError(t, os.Symlink(s.DataDir, link))
	lock, err := lockDataDir(t.Context(), s.DataDir)
	require.NoError(t, err)
	defer lock.Close()

	attached, err := Server{DataDir: link, BinDir: t.TempDir()}.Create(t.Context())
	require.NoError(t, err)
	assert.Equal(t, dsn, attached)
}

func childCommand(t *testing.T, s Server) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), childVar+"="+s.DataDir)
	cmd.Stderr = os.Stderr
	return cmd
}

func TestConcurrentCommandsShareOneServer(t *testing.T) {
	s := newServer(t, "data")
	var (
		commands [5]*exec.Cmd
		outputs  [len(commands)]bytes.Buffer
	)
	for i := range commands {
		commands[i] = childCommand(t, s)
		commands[i].Stdout = &outputs[i]
		require.NoError(t, commands[i].Start())
	}
	dsn, db := create(t, s)
	for i, cmd := range commands {
		assert.NoError(t, cmd.Wait())
		assert.Equal(t, dsn, outputs[i].String())
	}
	log, err := os.ReadFile(db.path(logName))
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(log), "starting PostgreSQL"), "%s", log)
	assert.NotContains(t, string(log), "FATAL")
}

func TestServerKeepsNoTieToTheCommand(t *testing.T) {
	s := newServer(t, "data")
	reader, inherited, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	cmd := childCommand(t, s)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.ExtraFiles = []*os.File{inherited}
	dsn, err := cmd.Output()
	require.NoError(t, err)

	// Ctrl-C signals the command's process group.
	assert.ErrorIs(t, syscall.Kill(-cmd.Process.Pid, 0), syscall.ESRCH)
	assert.Equal(t, "1", query(t, string(dsn), "SELECT 1"))

	require.NoError(t, inherited.Close())
	require.NoError(t, reader.SetReadDeadline(time.Now().Add(10*time.Second)))
	_, err = reader.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF, "the server holds a file that the command inherited")
}

func TestAwkwardPaths(t *testing.T) {
	for name, folder := range map[string]string{
		"quotes": "a b'c\"d$e`f\\&+%é",
		"comma":  "a,b",
		"long":   strings.Repeat("x", 120),
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, folder)
			dsn, db := create(t, s)
			assert.Equal(t, db.path(""), query(t, dsn, "SHOW data_directory"))

			psql, err := s.Psql(t.Context())
			require.NoError(t, err)
			out, err := exec.CommandContext(t.Context(), psql, "-XAtc", "SELECT 1", dsn).CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Equal(t, "1\n", string(out))
		})
	}
}

func TestSocketMovesOnlyPastTheLimit(t *testing.T) {
	longest := "/" + strings.Repeat("x", maxSocketPath-len("//run/.s.PGSQL.5432"))
	assert.Equal(t, longest+"/run", socketFor(longest, account{}).dir)
	assert.Equal(t, "/tmp", filepath.Dir(socketFor(longest+"x", account{}).dir))
	assert.NotEqual(t, socketFor(longest+"x", account{}), socketFor(longest+"y", account{}))
}

func BenchmarkAttach(b *testing.B) {
	s := newServer(b, "data")
	create(b, s)
	for b.Loop() {
		if _, err := s.Start(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkFirstStart(b *testing.B) {
	for b.Loop() {
		s := newServer(b, "data")
		s.Throwaway = false
		create(b, s)
		b.StopTimer()
		require.NoError(b, s.Stop(b.Context()))
		b.StartTimer()
	}
}

func BenchmarkRestart(b *testing.B) {
	s := newServer(b, "data")
	s.Throwaway = false
	create(b, s)
	for b.Loop() {
		b.StopTimer()
		require.NoError(b, s.Stop(b.Context()))
		b.StartTimer()
		create(b, s)
	}
}
