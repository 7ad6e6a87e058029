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
	undefinedFunction = "42883"
	undefinedTable    = "42P01"
	failedTransaction = "25P02"
	lockNotAvailable  = "55P03"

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
	case invalidSchemaName, undefinedFunction, undefinedTable:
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

// explainPrivilege adds to the server's message, which often names only a private table.
func explainPrivilege(err error) error {
	if sqlState(err) != insufficientPrivilege || errors.Is(err, errRoles) {
		return err
	}
	return fmt.Errorf("%w; %w", err, errRoles)
}

var errRoles = errors.New("updates run as the schema's owner, and readers and writers need the grants in docs/sql.md")
