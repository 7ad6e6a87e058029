package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// BeginAttempt numbers this update, and returns how many since the last commit have failed or were killed.
func (t *Tx) BeginAttempt(ctx context.Context) (unfinished int64, err error) {
	last := t.attempt
	_, err = t.queryRow(ctx, "next_attempt", []any{pgx.Identifier{t.store.schema, "update_attempts"}.Sanitize()}, &t.attempt)
	return t.attempt - last - 1, err
}

// IsExhausted reports whether the server has run out of memory or disk.
func IsExhausted(err error) bool {
	const diskFull, outOfMemory, overConfiguredLimit = "53100", "53200", "53400"
	state := sqlState(err)
	return state == diskFull || state == outOfMemory || state == overConfiguredLimit
}

// DescribeBacklog names the waiting changes that cost an update most, each with the statement that
// sets them aside. It returns "" if none cost much.
func (s *Store) DescribeBacklog(ctx context.Context) (string, error) {
	const worthNaming = 8 << 20 // bytes of memory or scratch
	var lines []string
	var op string
	var source zeronull.Text
	var queuedAt zeronull.Timestamptz
	var count, bytes int64
	rows, _ := s.db.Query(ctx, s.queries["heaviest_backlog"], worthNaming)
	_, err := pgx.ForEachRow(rows, []any{&op, &source, &queuedAt, &count, &bytes}, func() error {
		arguments := literal(op)
		if source != "" {
			arguments += ", " + literal(string(source))
		} else if at := time.Time(queuedAt); !at.IsZero() {
			arguments += ", queued_at => " + literal(at.UTC().Format(time.RFC3339Nano))
		}
		lines = append(lines, fmt.Sprintf("  SELECT %s.set_aside(%s); -- rows: %d, about %d MiB of work",
			pgx.Identifier{s.schema}.Sanitize(), arguments, count, bytes>>20))
		return nil
	})
	if err != nil || lines == nil {
		return "", err
	}
	return "These waiting changes cost most. Each statement moves some to the table rejected:\n" + strings.Join(lines, "\n"), nil
}

// DescribeBacklog is [Store.DescribeBacklog] inside the transaction.
func (t *Tx) DescribeBacklog(ctx context.Context) (string, error) {
	return t.store.In(t.tx).DescribeBacklog(ctx)
}
