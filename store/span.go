package store

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/rrw"
)

// A Span is a run of updates with no rebuild among them, so the feed has all that they did.
type Span struct {
	After int64     `json:"after"` // the update before the first
	Last  int64     `json:"last"`  // equals After if there are none
	From  time.Time `json:"from,omitzero"`
	To    time.Time `json:"to,omitzero"`
	// Cut says that it was to begin earlier, but a rebuild or keep_changes is in the way.
	Cut bool `json:"cut"`
}

// LastUpdate finds the last logged update up to a time, or of all if that is zero. Its id is 0 if
// there is none.
func (t *Tx) LastUpdate(ctx context.Context, until time.Time) (id int64, at time.Time, err error) {
	_, err = t.queryRow(ctx, "last_update_until", []any{zeronull.Timestamptz(until)}, &id, &at)
	return id, at, err
}

// SpanBack returns the longest span that ends with a logged update, and has only updates that
// come after both an id and a time.
func (t *Tx) SpanBack(ctx context.Context, last int64, to time.Time, after int64, since time.Time) (Span, error) {
	span := Span{Last: last, To: to}
	found, err := t.queryRow(ctx, "span_start", []any{last, after, since}, &span.After, &span.From, &span.Cut)
	if found || err != nil {
		span.Cut = span.Cut && span.After > after && span.From.After(since)
		return span, err
	}
	_, err = t.queryRow(ctx, "first_update", nil, &span.After, &span.From)
	span.After--
	span.Cut = span.After > after
	return span, err
}

// A LoggedChange is a [ClusterChange] as a changeLog stores it.
type LoggedChange struct {
	UpdateID       int64
	Vertex, Member rrw.ID
	Old, New       Tie
}

// EachChange calls use with the changes of a span, by vertex and then by update. If only is set,
// they are those of one vertex.
func (t *Tx) EachChange(ctx context.Context, span Span, only *rrw.ID, use func(LoggedChange)) error {
	const tieBytes, entryBytes = 5, idBytes + 10
	name, args := "changes_in_span", []any{span.After, span.Last}
	if only != nil {
		name, args = "changes_of_vertex", append(args, int64(*only))
	}
	return t.each(ctx, ownWrites, t.store.queries[name], args, func(row [][]byte) {
		c := LoggedChange{Vertex: binary.BigEndian.Uint64(row[0]), UpdateID: int64(binary.BigEndian.Uint64(row[1]))}
		for data := row[2]; len(data) >= entryBytes; data = data[entryBytes:] {
			c.Member, c.Old, c.New = binary.BigEndian.Uint64(data), unpackTie(data[idBytes:]), unpackTie(data[idBytes+tieBytes:])
			use(c)
		}
	})
}

func unpackTie(data []byte) Tie {
	if support := binary.BigEndian.Uint32(data[1:]); support > 0 {
		return Tie{int(data[0]), int(support)}
	}
	return Tie{}
}

// Activity adds up what each vertex gained in a span. See [ActivityLog].
func (t *Tx) Activity(ctx context.Context, span Span) (map[rrw.ID]int64, error) {
	const entryBytes = idBytes + 4
	gains := make(map[rrw.ID]int64)
	err := t.each(ctx, ownWrites, t.store.queries["activity_in_span"], []any{span.After, span.Last}, func(row [][]byte) {
		for data := row[0]; len(data) >= entryBytes; data = data[entryBytes:] {
			gains[binary.BigEndian.Uint64(data)] += int64(binary.BigEndian.Uint32(data[idBytes:]))
		}
	})
	return gains, err
}

// LoggedVertex returns the id of a vertex, even one that has left but is still in the feed.
func (t *Tx) LoggedVertex(ctx context.Context, key string) (rrw.ID, error) {
	var id int64
	found, err := t.queryRow(ctx, "logged_vertex", []any{key}, &id)
	if err == nil && !found {
		err = unknownVertex(key)
	}
	return rrw.ID(id), err
}

// A LoggedKey is the key of a vertex, and the update that last added it.
type LoggedKey struct {
	Key     string
	AddedIn int64
}

// LoggedKeys looks up vertices that the feed names.
func (t *Tx) LoggedKeys(ctx context.Context, ids []rrw.ID) (map[rrw.ID]LoggedKey, error) {
	keys := make(map[rrw.ID]LoggedKey)
	err := t.each(ctx, ownWrites, t.store.queries["logged_keys"], []any{signed(ids)}, func(row [][]byte) {
		keys[binary.BigEndian.Uint64(row[0])] = LoggedKey{string(row[1]), int64(binary.BigEndian.Uint64(row[2]))}
	})
	return keys, err
}

// UpdateTimes looks up when some logged updates were.
func (t *Tx) UpdateTimes(ctx context.Context, ids []int64) (map[int64]time.Time, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var id int64
	var at time.Time
	times := make(map[int64]time.Time)
	rows, _ := t.tx.Query(ctx, t.store.queries["update_times"], ids)
	_, err := pgx.ForEachRow(rows, []any{&id, &at}, func() error {
		times[id] = at
		return nil
	})
	return times, err
}
