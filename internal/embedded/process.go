package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// isPostgres reports whether pid is a live PostgreSQL process. In doubt it says
// yes, which leaves the pid file for PostgreSQL to judge.
func isPostgres(ctx context.Context, pid int) bool {
	if pid <= 0 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	name, state, err := describeProcess(ctx, pid)
	if err != nil {
		return true
	}
	// Where process 1 reaps no orphans, as in many containers, a dead server stays a zombie.
	isZombie := strings.HasPrefix(state, "Z")
	return !isZombie && (strings.Contains(name, "postgres") || strings.Contains(name, "postmaster"))
}

func describeProcess(ctx context.Context, pid int) (name, state string, err error) {
	if runtime.GOOS == "linux" { // where ps is often not installed
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		name, state, _ = strings.Cut(string(stat), ") ")
		return name, state, err
	}
	out, err := exec.CommandContext(ctx, "/bin/ps", "-o", "stat=", "-o", "comm=", "-p", strconv.Itoa(pid)).Output()
	state, name, _ = strings.Cut(strings.TrimSpace(string(out)), " ")
	return name, state, err
}

// closeInheritedFilesOnExec keeps the server from holding, for as long as it
// runs, a file that our parent left open: the lock of `flock FILE rrwd update`, say.
func closeInheritedFilesOnExec() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
