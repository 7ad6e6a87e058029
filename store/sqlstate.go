package store

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rrwd/rrwd/internal/fault"
)

// SQLSTATE codes, from appendix A of PostgreSQL's manual.
const (
	CheckViolation         = "23514"
	NotInPrerequisiteState = "55000"
	LockNotAvailable       = "55P03"

	readOnlyTransaction   = "25006"
	failedTransaction     = "25P02"
	invalidSchemaName     = "3F000"
	insufficientPrivilege = "42501"
	undefinedColumn       = "42703"
	undefinedFunction     = "42883"
	undefinedTable        = "42P01"
	diskFull              = "53100"
	outOfMemory           = "53200"
	tooManyConnections    = "53300"
	overConfiguredLimit   = "53400"
)

// A serverError is an error of PostgreSQL, from pgx or from a driver for database/sql.
type serverError interface {
	error
	SQLState() string
}

// SQLState returns the code of an error of the server, or "" for any other.
func SQLState(err error) string {
	if failure, ok := errors.AsType[serverError](err); ok {
		return failure.SQLState()
	}
	return ""
}

// explain turns errors of the server into those that callers test for.
func explain(schema string, err error) error {
	switch SQLState(err) {
	case invalidSchemaName, undefinedColumn, undefinedFunction, undefinedTable:
		return fmt.Errorf("schema %q: %w (%w)", schema, fault.ErrNotMigrated, err)
	case CheckViolation:
		return Refusal(err)
	}
	return explainPrivilege(err)
}

// Refusal turns an error that the schema raised for users to read into an ErrInvalid with just its message.
func Refusal(err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = messageError{failure}
	}
	return fmt.Errorf("%w: %w", fault.ErrInvalid, err)
}

type messageError struct{ *pgconn.PgError }

func (m messageError) Error() string { return m.Message }
func (m messageError) Unwrap() error { return m.PgError }

// explainPrivilege adds to the server's message, which often names only a private table or statement.
func explainPrivilege(err error) error {
	switch state := SQLState(err); {
	case state == insufficientPrivilege && !errors.Is(err, errRoles):
		return fmt.Errorf("%w; %w", err, errRoles)
	case state == readOnlyTransaction && !errors.Is(err, fault.ErrReadOnly):
		return fmt.Errorf("%w; use the primary server, in a transaction that is not read-only (%w)", fault.ErrReadOnly, err)
	}
	return err
}

var errRoles = errors.New("updates run as the schema's owner, and readers and writers need the grants in docs/sql.md")

// MayNotWrite reports whether the server refused work because of where it ran, or as whom.
func MayNotWrite(err error) bool {
	return errors.Is(err, fault.ErrReadOnly) || errors.Is(err, errRoles)
}

// IsExhausted reports whether the server has run out of memory or disk.
func IsExhausted(err error) bool {
	state := SQLState(err)
	return state == diskFull || state == outOfMemory || state == overConfiguredLimit
}

// commitError marks a failed COMMIT as in doubt, unless the server says that it rolled back. A
// FATAL or PANIC does not say so: it can come after the commit record is written.
func commitError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); err == nil || ok && refusal.SeverityUnlocalized == "ERROR" {
		return err
	}
	return fmt.Errorf("%w: %w", fault.ErrInDoubt, err)
}
