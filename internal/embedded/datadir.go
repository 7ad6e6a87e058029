package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// DefaultDataDir returns where the database lives when the user names no place.
// For root that is outside its home, which the server's account cannot enter.
func DefaultDataDir() (string, error) {
	if isRoot() {
		return "/var/lib/rrwd", nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "rrwd"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder, so give --data-dir: %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "rrwd"), nil
	}
	return filepath.Join(home, ".local", "share", "rrwd"), nil
}

func (s Server) absDataDir() (string, error) {
	if s.DataDir == "" {
		return DefaultDataDir()
	}
	return filepath.Abs(s.DataDir)
}

// makeDataDir creates dir, such that owner can reach what will be put in it.
func makeDataDir(ctx context.Context, dir string, owner account) error {
	if !isRoot() {
		return os.MkdirAll(dir, 0o700)
	}
	if err := owner.checkCanEnter(ctx, filepath.Dir(dir), "--data-dir"); err != nil {
		return err
	}
	if err := makeReachableDirs(dir); err != nil {
		return err
	}
	// Like initdb, set the mode of an empty folder (mktemp's is 0700) but not of one in use.
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		if err := addMode(dir, 0o011); err != nil {
			return err
		}
	}
	return owner.checkCanEnter(ctx, dir, "--data-dir")
}

// makeReachableDirs is [os.MkdirAll] with mode 0755 whatever the umask.
func makeReachableDirs(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeReachableDirs(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return addMode(dir, 0o755)
}

func addMode(path string, bits fs.FileMode) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode()|bits)
}

// lockDataDir lets one command at a time create, start or stop the server.
func lockDataDir(ctx context.Context, dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, "rrwd.lock"))
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return lock, nil
}
