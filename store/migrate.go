package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/migrations"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/sql"
)

// Migrate creates the schema or brings it up to date, wholly or not at all.
func Migrate(ctx context.Context, db *DB) error {
	// A current schema needs no lock, and so no wait for a running update.
	var version int
	var apiHash string
	_, err := Scan(ctx, db, queries.VersionAndAPIHash, nil, &version, &apiHash)
	if err == nil && (version > migrations.Latest || version == migrations.Latest && apiHash == migrations.APIHash) {
		return checkVersion(db.name, version)
	}
	return pgx.BeginTxFunc(ctx, db.pool, beginStandard, func(tx pgx.Tx) error {
		conn := heldConn{db.schema, tx}
		if err := createSchema(ctx, conn); err != nil {
			return fmt.Errorf("create schema %q: %w", db.name, err)
		}
		if err := upgrade(ctx, conn); err != nil {
			return fmt.Errorf("migrate schema %q: %w", db.name, err)
		}
		return nil
	})
}

func checkVersion(schema string, version int) error {
	switch {
	case version > migrations.Latest:
		return fmt.Errorf("schema %q has version %d, not %d: %w", schema, version, migrations.Latest, fault.ErrNewerSchema)
	case version < migrations.Latest:
		return fmt.Errorf("schema %q has version %d, not %d: %w", schema, version, migrations.Latest, fault.ErrNotMigrated)
	}
	return nil
}

// createSchema makes the schema and its table of the version, if they are missing.
func createSchema(ctx context.Context, conn heldConn) error {
	if err := Exec(ctx, conn, queries.LockMigration, conn.name); err != nil {
		return err
	}
	// IF NOT EXISTS would need the right to create schemas, even if this one exists.
	var hasSchema, hasVersion bool
	var encoding string
	_, err := Scan(ctx, conn, queries.SchemaExists, []any{conn.name}, &hasSchema, &hasVersion, &encoding)
	if err == nil && encoding != goEncoding {
		err = fmt.Errorf("keys are UTF-8, but the database's encoding is %s; use one created with ENCODING 'UTF8'", encoding)
	}
	if err == nil && !hasSchema {
		err = Exec(ctx, conn, queries.CreateSchema)
	}
	if err == nil && !hasVersion {
		err = Exec(ctx, conn, queries.CreateVersion)
	}
	return err
}

// upgrade takes the schema's lock, runs the numbered migrations, and replaces the views and functions.
func upgrade(ctx context.Context, conn heldConn) error {
	version, err := One(ctx, conn, pgx.RowTo[int], queries.Lock)
	if err != nil {
		return err
	}
	if version > migrations.Latest {
		return checkVersion(conn.name, version)
	}
	if version == migrations.Latest { // another program may have migrated while this one waited
		var apiHash string
		if _, err := Scan(ctx, conn, queries.VersionAndAPIHash, nil, nil, &apiHash); err != nil || apiHash == migrations.APIHash {
			return err
		}
	}
	oldFunctions, err := One(ctx, conn, pgx.RowTo[string], queries.FunctionIDs, conn.name)
	if err != nil {
		return err
	}
	distributed, err := IsDistributed(ctx, conn)
	if err != nil {
		return err
	}

	prepare, api := queries.LockStatusView+"\n"+queries.EnterSchema, sql.Query(migrations.API(conn.quoted))
	if distributed {
		// Citus changes functions only over one connection to each worker, and needs options on
		// them that replacing resets.
		prepare, api = queries.OneConnectionEach+"\n"+prepare, api+"\n"+queries.Distribute
	}
	if err := Exec(ctx, conn, prepare); err != nil {
		return err
	}
	if err := runNumberedMigrations(ctx, conn, version); err != nil {
		return err
	}
	if err := Exec(ctx, conn, api); err != nil {
		return fmt.Errorf("replace the views and functions: %w", err)
	}
	grants, err := All(ctx, conn, pgx.RowTo[string], queries.GrantNewFunctions, conn.name, oldFunctions)
	if err != nil {
		return err
	}
	if err := Exec(ctx, conn, sql.Query(strings.Join(grants, ";"))); err != nil {
		return err
	}
	return Exec(ctx, conn, queries.FinishMigration, migrations.APIHash, settings.Default().JSON())
}
