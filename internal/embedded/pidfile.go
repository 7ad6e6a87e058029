package embedded

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

const pidFileName = "postmaster.pid"

// A pidFile is what the server last wrote of itself. PostgreSQL's
// src/include/utils/pidfile.h gives the format, unchanged since version 10.
type pidFile struct {
	pid   int // 0 if the file is absent or empty
	ready bool
}

func (db database) readPIDFile() pidFile {
	text, err := os.ReadFile(db.path(pidFileName))
	if err != nil {
		return pidFile{}
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	pid, err := strconv.Atoi(lines[0])
	if err != nil {
		return pidFile{}
	}
	// A single-user backend negates its pid. The status is the last line of a complete file.
	return pidFile{pid: max(pid, -pid), ready: lines[len(lines)-1] == "ready"}
}

// removeStaleLocks clears what a crashed server left. PostgreSQL does so itself
// only when the pid is unused, but after a reboot or in a new container it is
// often another program's. Backends that outlived their postmaster still block
// a new one, which finds them attached to the database's shared memory.
func (db database) removeStaleLocks(ctx context.Context) error {
	if isPostgres(ctx, db.readPIDFile().pid) || db.socket.answers(ctx) || ctx.Err() != nil {
		return ctx.Err()
	}
	for _, path := range []string{db.path(pidFileName), db.socket.path() + ".lock"} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
