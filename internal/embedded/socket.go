package embedded

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	port = 5432 // only names the socket

	// maxSocketPath is 107 bytes on Linux and 103 on macOS.
	maxSocketPath = len(syscall.RawSockaddrUnix{}.Path) - 1
)

// A socket is where the server listens. The server asks for no password, so the
// mode of the socket's folder is all that keeps other users out.
type socket struct {
	dir   string
	owner account
}

func socketFor(dataDir string, owner account) socket {
	s := socket{dir: filepath.Join(dataDir, "run"), owner: owner}
	// Clients take a comma to separate hosts.
	if len(s.path()) > maxSocketPath || strings.Contains(s.dir, ",") {
		// Not TMPDIR, which differs between a terminal and cron.
		sum := sha256.Sum256([]byte(dataDir))
		s.dir = fmt.Sprintf("/tmp/rrwd-%d-%x", owner.uid, sum[:8])
	}
	return s
}

func (s socket) path() string {
	return filepath.Join(s.dir, fmt.Sprintf(".s.PGSQL.%d", port))
}

// dsn includes the port and the user, so that PGPORT and PGUSER cannot change them.
func (s socket) dsn() string {
	// libpq does not read + as a space, and slashes are easier on the eye.
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s.dir))
	return fmt.Sprintf("postgres:///postgres?host=%s&port=%d&user=%s", host, port, superuser)
}

func (s socket) makeDir() error {
	err := os.Mkdir(s.dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return s.checkPrivate()
	} else if err != nil {
		return err
	}
	return s.owner.chown(s.dir)
}

// checkPrivate matters most under /tmp, where anyone could have made the folder.
func (s socket) checkPrivate() error {
	info, err := os.Lstat(s.dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || ownerOf(info).uid != s.owner.uid {
		return fmt.Errorf("%s must be a folder of user %s with mode 0700; correct it or remove it", s.dir, s.owner)
	}
	return nil
}

// answers reports whether a server listens. Connecting and hanging up leaves nothing in its log.
func (s socket) answers(ctx context.Context) bool {
	if s.checkPrivate() != nil {
		return false
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", s.path())
	if err != nil {
		return errors.Is(err, syscall.EAGAIN) // listening, with a full backlog
	}
	_ = conn.Close()
	return true
}
