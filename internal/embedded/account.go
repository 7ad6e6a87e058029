package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// An account is the system user that the server runs as. PostgreSQL refuses to
// run as root, so root acts for another account; anyone else acts for themselves.
type account struct{ uid, gid int }

func isRoot() bool { return os.Geteuid() == 0 }

// newOwner chooses the account for a new database.
func newOwner() (account, error) {
	if !isRoot() {
		return account{uid: os.Geteuid(), gid: os.Getegid()}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.Atoi(u.Uid)
			gid, gidErr := strconv.Atoi(u.Gid)
			return account{uid: uid, gid: gid}, errors.Join(uidErr, gidErr)
		}
	}
	return account{}, errors.New("PostgreSQL does not run as root, and there is no user postgres or nobody; add one, or run rrwd as an ordinary user")
}

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{uid: int(stat.Uid), gid: int(stat.Gid)}
}

func (a account) String() string {
	id := strconv.Itoa(a.uid)
	if u, err := user.LookupId(id); err == nil {
		return u.Username
	}
	return id
}

// chown makes the account the owner of a path that we have just created.
func (a account) chown(path string) error {
	if !isRoot() {
		return nil
	}
	return os.Lchown(path, a.uid, a.gid)
}

// checkCanEnter names the first folder on the way to dir that the account cannot
// enter, and the flag that moves dir. It asks the kernel, which knows about ACLs.
func (a account) checkCanEnter(ctx context.Context, dir, flag string) error {
	if !isRoot() || dir == "/" {
		return nil
	}
	if err := a.checkCanEnter(ctx, filepath.Dir(dir), flag); err != nil {
		return err
	}
	err := a.command(ctx, "/bin/sh", "-c", `test -x "$0" || test ! -e "$0"`, dir).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return fmt.Errorf("PostgreSQL runs as user %s in place of root, and that user cannot enter %s; give a %s outside it", a, dir, flag)
	}
	return errors.Join(ctx.Err(), err)
}

// run runs one of PostgreSQL's programs on pgdata.
func (a account) run(ctx context.Context, pgdata, program string, args ...string) error {
	cmd := a.command(ctx, program, args...)
	cmd.Dir = pgdata
	cmd.Env = append(cmd.Env, "PGDATA="+pgdata)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w\n%s", program, err, bytes.TrimSpace(stderr.Bytes()))
}

func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)

	// The server outlives this command, so it gets neither its secrets nor its
	// PG* variables. Without a valid LC_ALL it does not start on macOS.
	cmd.Env = []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "TZ"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}

	// Cancelling ends the whole group: initdb with its backends, or pg_ctl
	// without the server, which has left the group and which others may want.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if isRoot() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	return cmd
}
