package embedded

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	oldestMajor = 14
	anyMajor    = 0 // for a new database: the newest at hand
)

// installPatterns match where packages put the server, which is seldom on PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",                      // Debian, Ubuntu
	"/usr/pgsql-*/bin",                               // the PostgreSQL project's RPMs
	"/opt/homebrew/opt/postgresql*/bin",              // Homebrew on Apple silicon
	"/usr/local/opt/postgresql*/bin",                 // Homebrew on Intel
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin", // Homebrew on Linux
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// binarySources lets tests replace the machine and the network. Zero means the real ones.
type binarySources struct {
	dirs     []string
	provider embeddedpostgres.BinaryProvider
}

// binaries is a folder of server programs of one major version.
type binaries struct {
	dir   string
	major int
}

func (b binaries) path(program string) string { return filepath.Join(b.dir, program) }

func (b binaries) suits(major int) bool {
	return b.major == major || major == anyMajor && b.major >= oldestMajor
}

// Installed reports whether a database could be created without a download.
func Installed(ctx context.Context) bool {
	_, ok := Server{}.findInstalled(ctx, anyMajor)
	return ok
}

// Psql returns the path of a psql, by preference the one that came with the server.
// It fails with [ErrNotCreated] if there is no database.
func (s Server) Psql(ctx context.Context) (string, error) {
	db, err := s.open()
	if err != nil {
		return "", err
	}
	bin, err := s.findBinaries(ctx, db.major)
	if err == nil {
		if path, err := exec.LookPath(bin.path("psql")); err == nil && isSafeToRun(path) {
			return path, nil
		}
	}
	path, pathErr := exec.LookPath("psql")
	if pathErr != nil {
		return "", fmt.Errorf("install PostgreSQL's client: %w", cmp.Or(err, pathErr))
	}
	return path, nil
}

// binariesFor finds binaries of a major version that owner can run.
func (s Server) binariesFor(ctx context.Context, major int, owner account) (binaries, error) {
	bin, err := s.findBinaries(ctx, major)
	if err != nil {
		return binaries{}, cmp.Or(ctx.Err(), err)
	}
	return bin, owner.checkCanEnter(ctx, bin.dir, "--pg-bin")
}

func (s Server) findBinaries(ctx context.Context, major int) (binaries, error) {
	if s.BinDir != "" {
		bin, err := inspect(ctx, s.BinDir)
		if err != nil {
			return binaries{}, fmt.Errorf("--pg-bin must be a folder with postgres, initdb and pg_ctl: %w", err)
		}
		if !bin.suits(major) {
			return binaries{}, fmt.Errorf("--pg-bin %s holds PostgreSQL %d, but %s", bin.dir, bin.major, describeNeed(major))
		}
		return bin, nil
	}
	if bin, ok := s.findInstalled(ctx, major); ok {
		return bin, nil
	}
	bin, err := s.download(ctx, major)
	if err != nil {
		return binaries{}, fmt.Errorf("%s, which is not installed and could not be downloaded: %w\n%s", describeNeed(major), err, installAdvice(major))
	}
	return bin, nil
}

// findInstalled returns the newest installation that suits, and of equals the first.
func (s Server) findInstalled(ctx context.Context, major int) (best binaries, ok bool) {
	for _, dir := range s.searchDirs() {
		if bin, err := inspect(ctx, dir); err == nil && bin.suits(major) && bin.major > best.major {
			best, ok = bin, true
		}
	}
	return best, ok
}

func (s Server) searchDirs() []string {
	if s.sources.dirs != nil {
		return s.sources.dirs
	}
	var dirs []string
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		dirs = append(dirs, matches...)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// inspect checks that dir holds a whole server that runs on this machine.
func inspect(ctx context.Context, dir string) (binaries, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return binaries{}, err
	}
	bin := binaries{dir: dir}
	for _, program := range []string{"postgres", "initdb", "pg_ctl"} {
		if _, err := exec.LookPath(bin.path(program)); err != nil {
			return binaries{}, err
		}
	}
	version := exec.CommandContext(ctx, bin.path("postgres"), "--version")
	if !isSafeToRun(version.Path) {
		owner, err := newOwner()
		if err != nil {
			return binaries{}, err
		}
		version = owner.command(ctx, version.Path, "--version")
	}
	out, err := version.CombinedOutput()
	if err != nil {
		return binaries{}, fmt.Errorf("%s --version: %w: %s", bin.path("postgres"), err, bytes.TrimSpace(out))
	}
	match := versionLine.FindSubmatch(out)
	if match == nil {
		return binaries{}, fmt.Errorf("%s --version printed %q", bin.path("postgres"), out)
	}
	bin.major, err = strconv.Atoi(string(match[1]))
	return bin, err
}

func describeNeed(major int) string {
	if major == anyMajor {
		return fmt.Sprintf("rrwd needs PostgreSQL %d or later", oldestMajor)
	}
	return fmt.Sprintf("this database needs PostgreSQL %d", major)
}

func installAdvice(major int) string {
	apt, brew := "postgresql", fmt.Sprintf("postgresql@%d", newestDownload)
	if major != anyMajor {
		apt, brew = fmt.Sprintf("postgresql-%d", major), fmt.Sprintf("postgresql@%d", major)
	}
	return fmt.Sprintf("Install it (apt install %s, or brew install %s), give its folder as --pg-bin, or use another server with --dsn", apt, brew)
}
