package store

import (
	"context"
	"errors"
	"io"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"github.com/rrwd/rrwd/migrations"
	"github.com/rrwd/rrwd/sql"
)

// runNumberedMigrations runs those that come after a version.
func runNumberedMigrations(ctx context.Context, r Runner, version int) error {
	files, err := iofs.New(migrations.Files, ".")
	if err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("embedded", files, "transaction", &migrationDriver{ctx, r, version})
	if err != nil {
		return err
	}
	if err := migrator.Up(); !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return nil
}

// migrationDriver runs golang-migrate inside one transaction. The library's own driver commits a
// "dirty" mark first, which an interruption leaves for a person to clear, and takes a session lock,
// which a pooler loses.
type migrationDriver struct {
	ctx     context.Context // the library's interface passes none
	runner  Runner
	version int
}

func (d *migrationDriver) Run(migration io.Reader) error {
	text, err := io.ReadAll(migration)
	if err != nil {
		return err
	}
	return Exec(d.ctx, d.runner, sql.Query(text))
}

func (d *migrationDriver) SetVersion(version int, _ bool) error {
	d.version = version
	return Exec(d.ctx, d.runner, queries.SetVersion, version)
}

func (d *migrationDriver) Version() (version int, dirty bool, err error) {
	return d.version, false, nil
}
func (d *migrationDriver) Lock() error                          { return nil }
func (d *migrationDriver) Unlock() error                        { return nil }
func (d *migrationDriver) Close() error                         { return nil }
func (d *migrationDriver) Drop() error                          { return errors.ErrUnsupported }
func (d *migrationDriver) Open(string) (database.Driver, error) { return nil, errors.ErrUnsupported }
