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
	var apiHash string
	err := s.db.QueryRow(ctx, s.queries["version_and_api_hash"]).Scan(&version, &apiHash)
	if err == nil && (version > migrations.Latest || version == migrations.Latest && apiHash == migrations.APIHash) {
		return s.checkVersion(version)
	}
	return pgx.BeginTxFunc(ctx, s.pool, s.beginStandard(), func(tx pgx.Tx) error {
		driver := &migrationDriver{ctx: ctx, tx: tx, store: s}
		if err := driver.prepare(); err != nil {
			return fmt.Errorf("create schema %q: %w", s.schema, err)
		}
		oldVersion := driver.version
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
		if err := driver.applyAPI(oldVersion); err != nil {
			return fmt.Errorf("replace the views and functions of schema %q: %w", s.schema, err)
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

	distributed  bool
	oldFunctions string // the ids of those that the schema had before, as an array literal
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
	if err := d.tx.QueryRow(d.ctx, d.store.queries["function_ids"], d.store.schema).Scan(&d.oldFunctions); err != nil {
		return err
	}
	if err := d.prepareCitus(); err != nil {
		return err
	}
	if err := d.exec("lock_status_view"); err != nil {
		return err
	}
	return d.exec("enter_schema")
}

// prepareCitus limits the transaction to one connection to each worker if the schema is distributed.
// Citus changes functions only in such a transaction.
func (d *migrationDriver) prepareCitus() error {
	var hasCitus bool
	err := d.tx.QueryRow(d.ctx, d.store.queries["has_citus"]).Scan(&hasCitus)
	if err == nil && hasCitus {
		err = d.tx.QueryRow(d.ctx, d.store.queries["is_distributed"], d.store.schema).Scan(&d.distributed)
	}
	if err == nil && d.distributed {
		err = d.exec("one_connection_each")
	}
	return err
}

// applyAPI replaces the views and functions, unless they are current and no numbered file has run.
func (d *migrationDriver) applyAPI(oldVersion int) error {
	var version int
	var apiHash string
	if err := d.tx.QueryRow(d.ctx, d.store.queries["version_and_api_hash"]).Scan(&version, &apiHash); err != nil {
		return err
	}
	if version == oldVersion && apiHash == migrations.APIHash {
		return nil // another program migrated while this one waited for the lock
	}
	if _, err := d.tx.Exec(d.ctx, migrations.API(pgx.Identifier{d.store.schema}.Sanitize())); err != nil {
		return err
	}
	if d.distributed {
		// Replacing a function has reset the options that Citus needs on it.
		if err := d.exec("distribute"); err != nil {
			return err
		}
	}
	if err := d.grantNewFunctions(); err != nil {
		return err
	}
	return d.exec("set_api_hash", migrations.APIHash)
}

func (d *migrationDriver) grantNewFunctions() error {
	rows, _ := d.tx.Query(d.ctx, d.store.queries["grant_new_functions"], d.store.schema, d.oldFunctions)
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
