package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/migrations"
)

// Migrate creates the schema or brings it up to date, wholly or not at all.
func (s *Store) Migrate(ctx context.Context) error {
	// A current schema needs no lock, and so no wait for a running update.
	var version int
	if s.db.QueryRow(ctx, s.queries["version"]).Scan(&version) == nil && version >= migrations.Latest {
		return s.checkVersion(version)
	}
	return pgx.BeginTxFunc(ctx, s.pool, s.beginStandard(), func(tx pgx.Tx) error {
		driver := &migrationDriver{ctx: ctx, tx: tx, store: s}
		if err := driver.prepare(); err != nil {
			return fmt.Errorf("create schema %q: %w", s.schema, err)
		}
		files, err := iofs.New(migrations.Files, ".")
		if err != nil {
			return err
		}
		migrator, err := migrate.NewWithInstance("embedded", files, "transaction", driver)
		if err != nil {
			return err
		}
		if err := migrator.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
			return fmt.Errorf("migrate schema %q: %w", s.schema, err)
		}
		if err := driver.grantNewFunctions(); err != nil {
			return err
		}
		return driver.exec("add_defaults", DefaultSettings().json())
	})
}

func (s *Store) checkVersion(version int) error {
	switch {
	case version > migrations.Latest:
		return fmt.Errorf("schema %q has version %d, not %d: %w", s.schema, version, migrations.Latest, ErrNewerSchema)
	case version < migrations.Latest:
		return fmt.Errorf("schema %q has version %d, not %d: %w", s.schema, version, migrations.Latest, ErrNotMigrated)
	}
	return nil
}

// Graphs lists the rrwd schemas of the database.
func (s *Store) Graphs(ctx context.Context) ([]string, error) {
	rows, _ := s.db.Query(ctx, s.queries["graphs"])
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// migrationDriver runs golang-migrate inside one transaction. The library's own driver commits a
// "dirty" mark first, which an interruption leaves for a person to clear, and takes a session lock,
// which a pooler loses.
type migrationDriver struct {
	ctx     context.Context // the library's interface passes none
	tx      pgx.Tx
	store   *Store
	version int
}

func (d *migrationDriver) exec(name string, args ...any) error {
	_, err := d.tx.Exec(d.ctx, d.store.queries[name], args...)
	return err
}

func (d *migrationDriver) prepare() error {
	if err := d.exec("lock_migration", d.store.schema); err != nil {
		return err
	}
	// Not IF NOT EXISTS: that needs the right to create schemas, even if this one exists.
	var hasSchema, hasVersion bool
	var encoding string
	err := d.tx.QueryRow(d.ctx, d.store.queries["schema_exists"], d.store.schema).Scan(&hasSchema, &hasVersion, &encoding)
	if err == nil && encoding != "UTF8" {
		err = fmt.Errorf("keys are UTF-8, but the database's encoding is %s; use one created with ENCODING 'UTF8'", encoding)
	}
	if err == nil && !hasSchema {
		err = d.exec("create_schema")
	}
	if err == nil && !hasVersion {
		err = d.exec("create_version")
	}
	if err != nil {
		return err
	}
	if err := d.tx.QueryRow(d.ctx, d.store.queries["lock"]).Scan(&d.version); err != nil {
		return err
	}
	if d.version > migrations.Latest {
		return d.store.checkVersion(d.version)
	}
	return d.exec("enter_schema")
}

func (d *migrationDriver) grantNewFunctions() error {
	rows, _ := d.tx.Query(d.ctx, d.store.queries["grant_new_functions"], d.store.schema)
	grants, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil {
		_, err = d.tx.Exec(d.ctx, strings.Join(grants, ";"))
	}
	return err
}

func (d *migrationDriver) Run(migration io.Reader) error {
	text, err := io.ReadAll(migration)
	if err == nil {
		_, err = d.tx.Exec(d.ctx, string(text))
	}
	return err
}

func (d *migrationDriver) SetVersion(version int, _ bool) error {
	d.version = version
	return d.exec("set_version", version)
}

func (d *migrationDriver) Version() (version int, dirty bool, err error) {
	return d.version, false, nil
}
func (d *migrationDriver) Lock() error                          { return nil }
func (d *migrationDriver) Unlock() error                        { return nil }
func (d *migrationDriver) Close() error                         { return nil }
func (d *migrationDriver) Drop() error                          { return errors.ErrUnsupported }
func (d *migrationDriver) Open(string) (database.Driver, error) { return nil, errors.ErrUnsupported }
