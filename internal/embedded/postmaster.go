package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	pollInterval = 10 * time.Millisecond

	// slowStepTimeout allows for a download, crash recovery or a last checkpoint on a slow machine.
	slowStepTimeout = 15 * time.Minute
)

// isReady takes no lock and starts no process. The pid file alone may be left
// from a crash, and the socket alone also answers during recovery and shutdown.
func (db database) isReady(ctx context.Context) bool {
	return db.readPIDFile().ready && db.socket.answers(ctx)
}

// launch starts the server, unless another command gets there first.
func (s Server) launch(ctx context.Context, db database) error {
	lock, err := lockDataDir(ctx, db.dataDir)
	if err != nil {
		return err
	}
	defer lock.Close()

	// An interrupted command may have left the server half way up or down.
	if db.isInTransition(ctx) {
		s.logf("waiting for PostgreSQL to finish starting or stopping")
		if err := db.waitWhile(ctx, db.isInTransition); err != nil {
			return err
		}
	}
	if db.isReady(ctx) {
		return nil
	}

	if db.owner.uid == 0 {
		return fmt.Errorf("%s belongs to root, as which PostgreSQL does not run; chown -R the data folder to another user", db.path(""))
	}
	if err := db.owner.checkCanEnter(ctx, db.dataDir, "--data-dir"); err != nil {
		return err
	}
	bin, err := s.binariesFor(ctx, db.major, db.owner)
	if err != nil {
		return err
	}
	if err := db.socket.makeDir(); err != nil {
		return err
	}
	if err := db.removeStaleLocks(ctx); err != nil {
		return err
	}
	s.logf("starting PostgreSQL %d in %s", db.major, db.dataDir)
	return db.pgctlStart(ctx, bin)
}

func (db database) isInTransition(ctx context.Context) bool {
	file := db.readPIDFile()
	return !file.ready && isPostgres(ctx, file.pid)
}

// pgctlStart leaves the server in a session of its own, beyond the reach of
// the terminal's signals.
func (db database) pgctlStart(ctx context.Context, bin binaries) error {
	closeInheritedFilesOnExec()
	var logged int64
	if info, err := os.Stat(db.path(logName)); err == nil {
		logged = info.Size()
	}
	// pg_ctl pastes its arguments into a shell command. Hence the quoting, the
	// relative log file, and PGDATA in place of --pgdata.
	options := fmt.Sprintf("-c listen_addresses= -p %d -k %s", port, quoteForShell(quoteForList(db.socket.dir)))
	err := db.owner.run(ctx, db.path(""), bin.path("pg_ctl"), "start", "--silent", "--wait",
		"--timeout="+strconv.Itoa(int(slowStepTimeout.Seconds())), "--log="+logName, "--options="+options)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if log, _ := os.ReadFile(db.path(logName)); int64(len(log)) > logged {
		return fmt.Errorf("%w\n%s ends:\n%s", err, db.path(logName), strings.TrimSpace(string(log[logged:])))
	}
	return err
}

// shutDown asks for a fast shutdown as pg_ctl does, by SIGINT, and so needs no
// binaries: they may have been upgraded or removed under the running server.
func (db database) shutDown(ctx context.Context) error {
	lock, err := lockDataDir(ctx, db.dataDir)
	if err != nil {
		return err
	}
	defer lock.Close()

	// A server has no socket in its first and last moments.
	hasNoSocket := func(ctx context.Context) bool { return db.isInTransition(ctx) && !db.socket.answers(ctx) }
	if err := db.waitWhile(ctx, hasNoSocket); err != nil {
		return err
	}
	pid := db.readPIDFile().pid
	isAlive := func(ctx context.Context) bool { return isPostgres(ctx, pid) }
	// Only the socket shows that the pid is this database's server and no other's.
	switch alive, answers := isAlive(ctx), db.socket.answers(ctx); {
	case ctx.Err() != nil:
		return ctx.Err()
	case !alive && !answers:
		return nil
	case !alive:
		return errors.New("its process is not visible from here; stop it in the container that started it")
	case !answers:
		return fmt.Errorf("process %d does not answer on %s; if it is this database's server, stop it with kill -INT %[1]d", pid, db.socket.path())
	}
	if err := syscall.Kill(pid, syscall.SIGINT); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("signal process %d: %w", pid, err)
	}
	return db.waitWhile(ctx, isAlive)
}

func (db database) waitWhile(ctx context.Context, busy func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, slowStepTimeout)
	defer cancel()
	for busy(ctx) {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for PostgreSQL (see %s): %w", db.path(logName), ctx.Err())
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func quoteForShell(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// quoteForList makes one element of a list setting such as unix_socket_directories.
func quoteForList(element string) string {
	return `"` + strings.ReplaceAll(element, `"`, `""`) + `"`
}
