package store

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLSTATE codes, from appendix A of PostgreSQL's manual.
const (
	checkViolation    = "23514"
	invalidSchemaName = "3F000"
	undefinedColumn   = "42703"
	undefinedFunction = "42883"
	undefinedTable    = "42P01"
	failedTransaction = "25P02"
	lockNotAvailable  = "55P03"

	readOnlyTransaction    = "25006"
	insufficientPrivilege  = "42501"
	notInPrerequisiteState = "55000"
)

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// explain turns errors of the server into those of this package.
func (s *Store) explain(err error) error {
	switch sqlState(err) {
	case invalidSchemaName, undefinedColumn, undefinedFunction, undefinedTable:
		return fmt.Errorf("schema %q: %w (%w)", s.schema, ErrNotMigrated, err)
	case checkViolation:
		failure, _ := errors.AsType[*pgconn.PgError](err)
		return fmt.Errorf("%w: %w", ErrInvalid, refusal{failure})
	}
	return explainPrivilege(err)
}

// A refusal is an error that the schema raised for users to read, so it prints as its message alone.
type refusal struct{ *pgconn.PgError }

func (r refusal) Error() string { return r.Message }
func (r refusal) Unwrap() error { return r.PgError }

// explainPrivilege adds to the server's message, which often names only a private table or statement.
func explainPrivilege(err error) error {
	switch state := sqlState(err); {
	case state == insufficientPrivilege && !errors.Is(err, errRoles):
		return fmt.Errorf("%w; %w", err, errRoles)
	case state == readOnlyTransaction && !errors.Is(err, ErrReadOnly):
		return fmt.Errorf("%w; use the primary server, in a transaction that is not read-only (%w)", ErrReadOnly, err)
	}
	return err
}

// MayNotWrite reports whether the server refused work because of where it ran, or as whom.
func MayNotWrite(err error) bool { return errors.Is(err, ErrReadOnly) || errors.Is(err, errRoles) }

var errRoles = errors.New("updates run as the schema's owner, and readers and writers need the grants in docs/sql.md")
