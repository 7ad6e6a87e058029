package store

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrInDoubt means that COMMIT got no answer, so that the work may have taken effect or not.
var ErrInDoubt = errors.New("no answer to COMMIT, so all of the work or none of it has taken effect")

// commitError marks a failed COMMIT as in doubt, unless the server says that it rolled back. A
// FATAL or PANIC does not say so: it can come after the commit record is written.
func commitError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); err == nil || ok && refusal.SeverityUnlocalized == "ERROR" {
		return err
	}
	return fmt.Errorf("%w: %w", ErrInDoubt, err)
}
