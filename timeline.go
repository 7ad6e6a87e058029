package rrwd

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/spill"
)

// A timedRow is a row of any kind that can be replayed: a time, and up to three texts.
type timedRow struct {
	at    time.Time
	texts [3]string
}

func (r *timedRow) pack(data []byte) []byte {
	data = binary.AppendVarint(data, r.at.UnixMicro())
	for _, text := range r.texts {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	return data
}

func (r *timedRow) unpack(data []byte) (rest []byte) {
	micros, n := binary.Varint(data)
	r.at, data = time.UnixMicro(micros), data[n:]
	for i := range r.texts {
		size, n := binary.Uvarint(data)
		r.texts[i], data = string(data[n:][:size]), data[n:][size:]
	}
	return data
}

// A timeline holds rows by the step that their time falls in. A step is known by its end, in
// microseconds since 1970.
type timeline struct {
	step   time.Duration
	bins   *spill.Bins
	newest time.Time
}

func (t *timeline) stepOf(at time.Time) int64 { return at.Truncate(t.step).Add(t.step).UnixMicro() }

func (t *timeline) fill(ctx context.Context, rows iter.Seq2[timedRow, error], report func(rows int64)) error {
	const progressRows = 1 << 16
	var packed []byte
	var count int64
	for row, err := range rows {
		if err != nil {
			return err
		}
		if count++; row.at.IsZero() {
			return fmt.Errorf("%w: a replay needs times, and row %d (%.40q) has none", ErrInvalid, count, row.texts[0])
		}
		if row.at.After(t.newest) {
			t.newest = row.at
		}
		packed = row.pack(packed[:0])
		if err := t.bins.Add(t.stepOf(row.at), packed); err != nil {
			return err
		}
		if count%progressRows == 0 {
			if report(count); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	if count == 0 {
		return fmt.Errorf("%w: there are no rows to replay", ErrInvalid)
	}
	return t.bins.Seal()
}

func (t *timeline) rows(steps []int64) iter.Seq2[timedRow, error] {
	return func(yield func(timedRow, error) bool) {
		var row timedRow
		for data, err := range t.bins.Read(steps) {
			if err != nil {
				yield(timedRow{}, err)
				return
			}
			for len(data) > 0 {
				if data = row.unpack(data); !yield(row, nil) {
					return
				}
			}
		}
	}
}
