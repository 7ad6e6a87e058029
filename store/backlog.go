package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// DescribeBacklog names the waiting changes that cost an update most, each with the statement that
// sets them aside. It returns "" if none cost much.
func DescribeBacklog(ctx context.Context, r Runner) (string, error) {
	const worthNaming = 8 << 20 // bytes of memory or scratch
	var lines []string
	var op string
	var source zeronull.Text
	var queuedAt zeronull.Timestamptz
	var count, bytes int64
	err := ForEach(ctx, r, queries.HeaviestBacklog, []any{worthNaming}, []any{&op, &source, &queuedAt, &count, &bytes}, func() error {
		arguments := Literal(op)
		if source != "" {
			arguments += ", " + Literal(string(source))
		} else if at := time.Time(queuedAt); !at.IsZero() {
			arguments += ", queued_at => " + Literal(at.UTC().Format(time.RFC3339Nano))
		}
		lines = append(lines, fmt.Sprintf("  SELECT %s.set_aside(%s); -- rows: %d, about %d MiB of work",
			pgx.Identifier{r.Schema()}.Sanitize(), arguments, count, bytes>>20))
		return nil
	})
	if err != nil || lines == nil {
		return "", err
	}
	return "These waiting changes cost most. Each statement moves some to the table rejected:\n" + strings.Join(lines, "\n"), nil
}
