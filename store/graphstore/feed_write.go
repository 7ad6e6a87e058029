package graphstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A changeLog gathers how clusters changed, in a row for each vertex.
type changeLog struct {
	minLevel int
	rows     columns
	bytes    int
}

// compare logs the members that are in one of two sorted lists only, or whose levels differ.
func (l *changeLog) compare(vertex rrw.ID, before, after []rrw.Member) {
	var none rrw.Member
	for len(before) > 0 || len(after) > 0 {
		was, is := &none, &none
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].ID < after[0].ID:
			was, before = &before[0], before[1:]
		case len(before) == 0 || after[0].ID < before[0].ID:
			is, after = &after[0], after[1:]
		default:
			was, is, before, after = &before[0], &after[0], before[1:], after[1:]
		}
		if was.Level() != is.Level() {
			l.add(vertex, was, is)
		}
	}
}

func (l *changeLog) add(vertex rrw.ID, was, is *rrw.Member) {
	if n := len(l.rows.vertices); n == 0 || l.rows.vertices[n-1] != int64(vertex) {
		l.rows.add(row{vertex: vertex})
		l.bytes += rowOverhead
	}
	data := &l.rows.data[len(l.rows.data)-1]
	l.bytes -= len(*data)
	member := max(was.ID, is.ID) // one of the two may be the zero value
	*data = codec.PackChange(*data, codec.Change{Member: member, Old: l.stateOf(was), New: l.stateOf(is)})
	l.bytes += len(*data)
}

func (l *changeLog) stateOf(member *rrw.Member) codec.MemberState {
	return codec.MemberState{Level: member.Level(), Support: int(member.Support(l.minLevel))}
}

func writeLog(tx *store.Tx, updateID int64, table string, rows columns, bytes int) error {
	if len(rows.vertices) == 0 {
		return nil
	}
	data, starts, sizes := rows.joined()
	return tx.WriteQuery(bytes, queries.InsertLog.On(table), rows.vertices, updateID, data, starts, sizes)
}

// An ActivityLog gathers what vertices gained in an update: baskets, or else edges that became heavier.
type ActivityLog struct {
	first rrw.ID // under which the row is stored
	data  []byte
}

// Add notes the gains of a vertex.
func (l *ActivityLog) Add(vertex rrw.ID, gains int) {
	if gains == 0 {
		return
	}
	if l.data == nil {
		l.first = vertex
	}
	l.data = codec.PackGains(l.data, vertex, gains)
}

// WriteActivity stores a log under this update's id.
func (t *Tables) WriteActivity(log ActivityLog) error {
	var rows columns
	if log.data != nil {
		rows.add(row{vertex: log.first, data: log.data})
	}
	return writeLog(t.tx, t.updateID, "packed_activity", rows, len(log.data))
}

// A LogEntry is what the feed keeps of an update, besides its changes of clusters.
type LogEntry struct {
	ID             int64
	At             time.Time // by the schema's clock
	Rebuild        bool      // it logged no changes of clusters
	Changes, Walks int64
}

// LogUpdate adds the update's own row to the feed.
func LogUpdate(tx *store.Tx, e LogEntry) error {
	return tx.WriteQuery(0, queries.LogUpdate, e.ID, e.At, e.Rebuild, e.Changes, e.Walks)
}

// A Cutoff selects the updates that are both before BySchema on the schema's clock and before ByServer on
// the server's.
type Cutoff struct{ BySchema, ByServer time.Time }

// PruneFeed drops old updates, and the keys that only they named.
func PruneFeed(tx *store.Tx, cutoff Cutoff) error {
	return tx.Write(0, func(ctx context.Context, r store.Runner) error {
		var lastDropped int64
		dropped, err := store.Scan(ctx, r, queries.PruneLog, []any{cutoff.BySchema, cutoff.ByServer}, &lastDropped)
		if err != nil || !dropped {
			return err
		}
		return store.Exec(ctx, r, queries.PruneKeys, lastDropped)
	})
}

// CountUpdates counts the updates with changes of clusters that one cutoff keeps and another drops.
func CountUpdates(ctx context.Context, r store.Runner, keeps, drops Cutoff) (int64, error) {
	return store.One(ctx, r, pgx.RowTo[int64], queries.CountUpdates, keeps.BySchema, keeps.ByServer, drops.BySchema, drops.ByServer)
}
