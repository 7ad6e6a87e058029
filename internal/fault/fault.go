// Package fault holds the errors that callers test for. The root package exports and describes them.
package fault

import (
	"errors"
	"fmt"
)

// The root package exports each of these errors under the same name.
var (
	ErrInvalid       = errors.New("invalid value")
	ErrUnknownVertex = errors.New("unknown vertex")
	ErrNotMigrated   = errors.New("the schema is missing or out of date")
	ErrNewerSchema   = errors.New("the schema is newer than this program")
	ErrBusy          = errors.New("another update is running")
	ErrInDoubt       = errors.New("no answer to COMMIT, so all of the work or none of it has taken effect")
	ErrWouldDiscard  = errors.New("the change would discard stored data")
	ErrWouldGrow     = errors.New("the change would multiply the stored size")
	ErrUnsettled     = errors.New("the last update may not have reached every worker")
	ErrCollision     = errors.New("two keys have the same hash")
	ErrDamaged       = errors.New("the stored graph is damaged")
	ErrMemory        = errors.New("the memory budget is too small")
	ErrNotEmpty      = errors.New("the graph has other data, which following would replace")
	ErrTableBusy     = errors.New("a long transaction is using the table")
	ErrFollowBroken  = errors.New("the graph can no longer follow its table")
	ErrFeedOff       = errors.New("the change feed is off; set feed=true, and the next update starts it")
	ErrReadOnly      = errors.New("the connection is read-only")
)

// Invalid returns an [ErrInvalid] that says what is wrong.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Require returns nil if a condition holds, and otherwise what [Invalid] returns.
func Require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return Invalid(format, args...)
}

// UnknownVertex returns an [ErrUnknownVertex] that names a key.
func UnknownVertex(key string) error { return fmt.Errorf("%w %q", ErrUnknownVertex, key) }

// First returns the first of some errors that is not nil. It is for checks that have all run already.
func First(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
