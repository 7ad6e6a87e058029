package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd/internal/fault"
)

// parseDSN keeps a password out of errors even if it is badly quoted, which pgx does not promise.
func parseDSN(dsn string) (*pgxpool.Config, error) {
	// Part of such a password would be taken for the host or the database, which errors name.
	if scheme, rest, _ := strings.Cut(dsn, "://"); scheme == "postgres" || scheme == "postgresql" {
		rest, _, _ = strings.Cut(rest, "?")
		if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/") {
			return nil, fmt.Errorf("%w: in a DSN's user, password or database, write @ as %%40 and / as %%2F", fault.ErrInvalid)
		}
	}
	config, err := pgxpool.ParseConfig(dsn)
	if unparsed, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		unparsed.ConnString = "DSN"
	}
	return config, err
}
