package graphstore

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A Feed reads the logged updates inside one transaction.
type Feed struct{ Tx *store.Tx }

// A Span is a run of updates with no rebuild among them, so the feed has all that they did.
type Span struct {
	After int64 // the update before the first
	Last  int64 // equals After if there are none
	From  time.Time
	To    time.Time
	// Cut says that the span begins later than was asked for, because of a rebuild or of keep_changes.
	Cut bool
}

// LastUpdate finds the last logged update up to a time, or of all if that is zero. Its id is 0 if
// there is none.
func (f Feed) LastUpdate(ctx context.Context, until time.Time) (id int64, at time.Time, err error) {
	_, err = store.Scan(ctx, f.Tx, queries.LastUpdateUntil, []any{zeronull.Timestamptz(until)}, &id, &at)
	return id, at, err
}

// SpanBack returns the longest span that ends with a logged update, and has only updates that
// come after both an id and a time.
func (f Feed) SpanBack(ctx context.Context, last int64, to time.Time, after int64, since time.Time) (Span, error) {
	span := Span{Last: last, To: to}
	found, err := store.Scan(ctx, f.Tx, queries.SpanStart, []any{last, after, since}, &span.After, &span.From, &span.Cut)
	if found || err != nil {
		span.Cut = span.Cut && span.After > after && span.From.After(since)
		return span, err
	}
	_, err = store.Scan(ctx, f.Tx, queries.FirstUpdate, nil, &span.After, &span.From)
	span.After--
	span.Cut = span.After > after
	return span, err
}

// A LoggedChange is a change of the cluster of a vertex.
type LoggedChange struct {
	UpdateID int64
	Vertex   rrw.ID
	codec.Change
}

// EachChange calls use with the changes of a span, by vertex and then by update. If only is set,
// they are those of one vertex.
func (f Feed) EachChange(ctx context.Context, span Span, only *rrw.ID, use func(LoggedChange)) error {
	query, args := queries.ChangesInSpan, []any{span.After, span.Last}
	if only != nil {
		query, args = queries.ChangesOfVertex, append(args, int64(*only))
	}
	return f.Tx.EachRaw(ctx, store.OwnWrites, query, args, func(row [][]byte) {
		c := LoggedChange{Vertex: binary.BigEndian.Uint64(row[0]), UpdateID: int64(binary.BigEndian.Uint64(row[1]))}
		for c.Change = range codec.Changes(row[2]) {
			use(c)
		}
	})
}

// Activity adds up what each vertex gained in a span. See [ActivityLog].
func (f Feed) Activity(ctx context.Context, span Span) (map[rrw.ID]int64, error) {
	gains := make(map[rrw.ID]int64)
	err := f.Tx.EachRaw(ctx, store.OwnWrites, queries.ActivityInSpan, []any{span.After, span.Last}, func(row [][]byte) {
		for vertex, n := range codec.Gains(row[0]) {
			gains[vertex] += int64(n)
		}
	})
	return gains, err
}

// LoggedVertex returns the id of a vertex, even one that has left but is still in the feed.
func (f Feed) LoggedVertex(ctx context.Context, key string) (rrw.ID, error) {
	var id int64
	found, err := store.Scan(ctx, f.Tx, queries.LoggedVertex, []any{key}, &id)
	if err == nil && !found {
		err = fault.UnknownVertex(key)
	}
	return rrw.ID(id), err
}

// A LoggedKey is the key of a vertex, and the update that last added it.
type LoggedKey struct {
	Key     string
	AddedIn int64
}

// LoggedKeys looks up vertices that the feed names.
func (f Feed) LoggedKeys(ctx context.Context, ids []rrw.ID) (map[rrw.ID]LoggedKey, error) {
	keys := make(map[rrw.ID]LoggedKey)
	err := f.Tx.EachRaw(ctx, store.OwnWrites, queries.LoggedKeys, []any{Signed(ids)}, func(row [][]byte) {
		keys[binary.BigEndian.Uint64(row[0])] = LoggedKey{string(row[1]), int64(binary.BigEndian.Uint64(row[2]))}
	})
	return keys, err
}

// UpdateTimes looks up when some logged updates were.
func (f Feed) UpdateTimes(ctx context.Context, ids []int64) (map[int64]time.Time, error) {
	var id int64
	var at time.Time
	times := make(map[int64]time.Time)
	err := store.ForEach(ctx, f.Tx, queries.UpdateTimes, []any{ids}, []any{&id, &at}, func() error {
		times[id] = at
		return nil
	})
	return times, err
}

// WeightsBetween returns the present weight between the first two ids, between the next two, and so on.
func (f Feed) WeightsBetween(ctx context.Context, ends []rrw.ID) ([]float64, error) {
	return store.All(ctx, f.Tx, pgx.RowTo[float64], queries.WeightsBetween, Signed(ends))
}
