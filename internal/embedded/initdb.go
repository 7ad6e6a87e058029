package embedded

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	superuser = "postgres"

	// initdb works in a folder with this prefix, which is renamed once complete.
	// So pgdata is whole or absent, and no such folder has ever held a user's data.
	draftPrefix = ".pgdata-draft-"
)

var (
	//go:embed settings.conf
	settings string
	//go:embed throwaway.conf
	throwawaySettings string
)

// initialize creates the database, unless another command gets there first.
func (s Server) initialize(ctx context.Context) error {
	dir, err := s.absDataDir()
	if err != nil {
		return err
	}
	owner, err := newOwner()
	if err != nil {
		return err
	}
	bin, err := s.binariesFor(ctx, anyMajor, owner)
	if err != nil {
		return err
	}
	if err := makeDataDir(ctx, dir, owner); err != nil {
		return err
	}
	lock, err := lockDataDir(ctx, dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := s.open(); !errors.Is(err, ErrNotCreated) {
		return err
	}

	s.logf("creating a PostgreSQL %d database in %s", bin.major, dir)
	defer removeDrafts(dir)
	draft, err := os.MkdirTemp(dir, draftPrefix)
	if err != nil {
		return err
	}
	if err := s.initdb(ctx, bin, owner, draft); err != nil {
		return err
	}
	if err := os.Rename(draft, filepath.Join(dir, pgdataName)); err != nil {
		return err
	}
	return syncDir(dir)
}

func (s Server) initdb(ctx context.Context, bin binaries, owner account, pgdata string) error {
	if err := owner.chown(pgdata); err != nil {
		return err
	}
	// The C locale exists everywhere, and no upgrade of the system reorders its indexes.
	args := []string{"--username=" + superuser, "--encoding=UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject"}
	conf := settings
	if s.Throwaway {
		args = append(args, "--no-sync")
		conf += throwawaySettings
	} else {
		conf += fmt.Sprintf("\nshared_buffers = %dMB\n", sharedBuffers()>>20)
	}
	if err := owner.run(ctx, pgdata, bin.path("initdb"), args...); err != nil {
		return err
	}
	return appendSettings(pgdata, conf)
}

// sharedBuffers is an eighth of the memory that the machine or container has, within limits.
// Only what a database fills of it is ever used.
func sharedBuffers() uint64 {
	memory, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)() // 0 if unknown
	return min(max(memory/8, 128<<20), 4<<30)
}

func appendSettings(pgdata, conf string) error {
	// The folder may be another account's, so follow no link out of it.
	root, err := os.OpenRoot(pgdata)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := root.OpenFile("postgresql.conf", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + conf)
	return errors.Join(err, file.Sync(), file.Close())
}

// removeDrafts tidies up after this initdb and any that was interrupted.
// A draft that stays does no harm, so errors are ignored.
func removeDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
