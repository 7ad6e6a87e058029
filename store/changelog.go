package store

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/rrw"
)

// A changeLog gathers how clusters changed, in a row for each vertex. An entry is
//
//	member (8) | old level (1), support (4) | new level (1), support (4)
//
// where level 255 and support 0 mean no member.
type changeLog struct {
	minLevel int
	rows     columns
	bytes    int
}

// compare logs the members that are in one of two sorted lists only, or whose levels differ.
func (l *changeLog) compare(vertex rrw.ID, before, after []rrw.Tie) {
	var none rrw.Tie
	for len(before) > 0 || len(after) > 0 {
		was, is := &none, &none
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Member < after[0].Member:
			was, before = &before[0], before[1:]
		case len(before) == 0 || after[0].Member < before[0].Member:
			is, after = &after[0], after[1:]
		default:
			was, is, before, after = &before[0], &after[0], before[1:], after[1:]
		}
		if was.Level() != is.Level() {
			l.add(vertex, was, is)
		}
	}
}

func (l *changeLog) add(vertex rrw.ID, was, is *rrw.Tie) {
	if n := len(l.rows.vertices); n == 0 || l.rows.vertices[n-1] != int64(vertex) {
		l.rows.add(row{vertex: vertex})
		l.bytes += rowOverhead
	}
	data := &l.rows.data[len(l.rows.data)-1]
	l.bytes -= len(*data)
	*data = binary.BigEndian.AppendUint64(*data, max(was.Member, is.Member)) // one may be 0
	for _, tie := range []*rrw.Tie{was, is} {
		*data = binary.BigEndian.AppendUint32(append(*data, byte(tie.Level())), uint32(tie.Support(l.minLevel)))
	}
	l.bytes += len(*data)
}

func (t *Tx) writeLog(table Table, rows columns, bytes int) error {
	var batch pgx.Batch
	if len(rows.vertices) > 0 {
		data, starts, sizes := rows.joined()
		batch.Queue(t.tableQuery("insert_log", table), rows.vertices, t.UpdateID, data, starts, sizes)
	}
	return t.writeBatch(bytes, &batch)
}

// An ActivityLog gathers what vertices gained in an update: baskets, or else edges that became
// heavier. It is one row, of vertex (8) | gains (4) for each.
type ActivityLog []byte

// Add notes the gains of a vertex.
func (l *ActivityLog) Add(vertex rrw.ID, gains int) {
	if gains > 0 {
		*l = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(*l, vertex), uint32(gains))
	}
}

// WriteActivity stores a log under this update's id.
func (t *Tx) WriteActivity(log ActivityLog) error {
	var rows columns
	if len(log) > 0 {
		rows.add(row{vertex: binary.BigEndian.Uint64(log), data: log})
	}
	return t.writeLog("packed_activity", rows, len(log))
}
